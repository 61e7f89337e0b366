// Each of these acts from the asking client's layout.
import { z } from 'zod';
import { PRESETS } from '../../layout/presets.ts';
import { request } from './request.ts';

const surface = z.string().min(1).max(8192);
const axis = z.enum(['cols', 'rows']);

export const layoutRequests = {
  'layout.focus': request({ surface }).returns(),
  /** For a tile that is not a pane: `diff:WORKTREE` or `file:WORKTREE:PATH`. If it is open already, it gets the focus. */
  'layout.open': request({ surface: surface.regex(/^(diff|file):/) }).returns(),
  'layout.close': request({ surface: surface.regex(/^(diff|file):/) }).returns(),
  'layout.move': request({ to: z.enum(['left', 'right', 'up', 'down', 'next', 'last']) }).returns(),
  'layout.zoom': request({}).returns(),
  'layout.resize': request({
    surface,
    axis,
    edge: z.enum(['start', 'end', 'either']),
    by: z.int().min(-2000).max(2000),
  }).returns(),
  'layout.swap': request({ by: z.literal([-1, 1]) }).returns(),
  /** Without a preset, the next one. Returns its name. */
  'layout.preset': request({ preset: z.enum(PRESETS).optional() }).returns<string>(),
  'layout.break': request({}).returns(),
  /** Moves the focused tile into another tab. */
  'layout.join': request({ tab: z.int().min(0) }).returns(),
  'tab.select': request({ tab: z.union([z.int().min(0), z.enum(['next', 'previous', 'last'])]) }).returns(),
  'tab.rename': request({ name: z.string().max(200) }).returns(),
};
