// Requests about tiles and tabs. They act on the asking client's layout, or for the CLI on the one that was used last.
import { z } from 'zod';
import { PRESETS } from '../../layout/presets.ts';
import type { PaneInfo } from '../pane-info.ts';
import { plainText, request, target } from './request.ts';

/** A tab as `--json` prints it. */
export interface TabInfo {
  /** Its number, as the status line shows it. */
  index: number;
  name: string;
  /** A preset, or `custom` once it has been shaped by hand. */
  layout: string;
  /** Pane ids. */
  panes: string[];
  active: boolean;
  zoomed: boolean;
  /** The id of the pane that has the focus in it. */
  focused: string | null;
}

export const amount = z.strictObject({ value: z.int().min(1).max(2000), percent: z.boolean() });

const surface = z.string().min(1).max(8192);
const axis = z.enum(['cols', 'rows']);
const cells = z.int().min(-2000).max(2000);
/** Left out, it is the focused tile. */
const pane = target.optional();
/** A tab's place, counted from 0; a step from the current tab; or the number or name that a user gave. */
const tab = z.union([z.int().min(0), z.enum(['next', 'previous', 'last']), z.strictObject({ called: target })]);

export const layoutRequests = {
  'layout.focus': request({ surface }).returns(),
  /** For a tile that is not a pane: `diff:WORKTREE` or `file:WORKTREE:PATH`. If it is open already, it gets the focus. */
  'layout.open': request({ surface: surface.regex(/^(diff|file):/) }).returns(),
  'layout.close': request({ surface: surface.regex(/^(diff|file):/) }).returns(),
  'layout.split': request({
    pane,
    axis,
    size: amount.optional(),
    name: plainText.max(200).optional(),
    command: z.array(plainText),
    /** Takes the focus even from someone who is attached. */
    focus: z.boolean().optional(),
  }).returns<PaneInfo>(),
  /** Moves the focus. `pane` in the result is null if a review has it. */
  'layout.move': request({
    pane,
    to: z.enum(['left', 'right', 'up', 'down', 'next', 'last']),
    stopAtEdge: z.boolean().optional(),
  }).returns<{ moved: boolean; pane: PaneInfo | null }>(),
  /** Without `zoomed`, it toggles. */
  'layout.zoom': request({ pane, zoomed: z.boolean().optional() }).returns<TabInfo>(),
  'layout.resize': request({ surface, axis, edge: z.enum(['start', 'end', 'either']), by: cells }).returns(),
  /** Each axis gets a length, or a number of cells by which the edge moves to the right or down. */
  'layout.size': request({
    pane,
    cols: z.union([amount, cells]).optional(),
    rows: z.union([amount, cells]).optional(),
  }).returns<PaneInfo | null>(),
  /** Swaps with the tile before or after, or with a pane of any tab. */
  'layout.swap': request({ pane, by: z.union([z.literal([-1, 1]), target]) }).returns<TabInfo>(),
  /** Without a preset, the next one. */
  'layout.preset': request({ pane, preset: z.enum(PRESETS).optional() }).returns<TabInfo>(),
  'layout.break': request({ pane }).returns<TabInfo>(),
  /** Moves a tile into another tab. */
  'layout.join': request({ pane, tab }).returns<TabInfo>(),

  'tab.list': request({ pane }).returns<TabInfo[]>(),
  // Without `tab`, these mean the tab of `pane`.
  'tab.get': request({ pane, tab: tab.optional() }).returns<TabInfo>(),
  'tab.select': request({ pane, tab }).returns<TabInfo>(),
  'tab.rename': request({ pane, tab: tab.optional(), name: z.string().max(200) }).returns<TabInfo>(),
  /** Puts a tab in the place of `to`. */
  'tab.move': request({ pane, tab: tab.optional(), to: tab }).returns<TabInfo>(),
  'tab.close': request({ pane, tab: tab.optional() }).returns<TabInfo>(),
};
