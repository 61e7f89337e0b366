// What only an attached client asks.
import { z } from 'zod';
import type { Config } from '../../store/config-schema.ts';
import { MOUSE_BUTTONS } from '../../terminal/input.ts';
import { request, target } from './request.ts';

export type ClientSettings = Omit<Config, 'agents'> & { keyWarnings: string[] };

const cells = z.int().min(1).max(2000);
export const size = z.strictObject({ cols: cells, rows: cells });
const rgb = z.int().min(0).max(0xffffff).optional();
const mods = z.int().min(0).max(15);

export const inputEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('key'), key: z.string().min(1).max(16), mods }),
  z.object({ type: z.literal('paste'), text: z.string() }),
]);

export const mouseEvent = z.object({
  type: z.literal('mouse'),
  action: z.enum(['press', 'release', 'move']),
  button: z.enum(MOUSE_BUTTONS),
  x: z.int().min(0),
  y: z.int().min(0),
  mods,
});

export const clientRequests = {
  'client.settings': request({}).returns<ClientSettings>(),
  'client.attach': request({ size }).returns(),
  'client.resize': request({ size }).returns(),
  'client.painted': request({}).returns(),
  'client.colours': request({ fg: rgb, bg: rgb }).returns(),
  /** Whether the user can see the panes: the window has the focus and nothing covers the grid. */
  'client.watching': request({ watching: z.boolean() }).returns(),
  /** Goes to the focused pane, or to the broadcast's targets. */
  'client.input': request({ events: z.array(inputEvent) }).returns(),
  'client.mouse': request({
    pane: target,
    event: mouseEvent,
  }).returns(),
  'client.broadcast': request({ to: z.enum(['targets', 'every']) }).returns(),
  'client.sidebar': request({}).returns(),
  /** A directory in the project to show. It may begin with `~`, or be relative to the project that is shown now. */
  'client.project': request({ directory: z.string().min(1) }).returns(),
  'buffer.set': request({ text: z.string() }).returns(),
  'buffer.get': request({}).returns<string>(),
};
