// Requests about a client itself: its connection and, once it is attached, its input.
import { z } from 'zod';
import type { Config } from '../../store/config-schema.ts';
import { MOUSE_BUTTONS } from '../../terminal/input.ts';
import { environment, plainText, request, target } from './request.ts';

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

/** Where a client was when its last connection ended. */
const place = z.object({
  project: plainText,
  focused: z.string().max(8192).nullable(),
  zoomed: z.boolean(),
  sidebar: z.boolean(),
  watching: z.boolean(),
});

export type Place = z.infer<typeof place>;

/** The settings that decide the layout. A client on another machine brings its own. */
const looks = z.object({
  sidebar: z.object({ side: z.enum(['left', 'right']), width: cells.optional() }),
  firstTab: z.int().min(0).max(9),
});

export type Looks = z.infer<typeof looks>;

/** Where a client that has shown another machine wants to be. It is not watching until it says so. */
const entrance = z.object({ directory: plainText.min(1), sidebar: z.boolean() });

export interface HostGreeting {
  protocol: number;
  version: string;
  pid: number;
  /** The time by its machine's clock, in milliseconds since 1970. */
  now?: number;
  /** It takes `host.restart`. */
  handsOver?: boolean;
  /** It runs because the host that `host.restart` asked for did not start. */
  fellBack?: boolean;
}

export const clientRequests = {
  /** The first request on every connection. Later releases may add to it, so it alone takes unknown fields. */
  hello: {
    params: z.object({ protocol: z.int(), cwd: plainText, env: environment }),
    result: undefined as HostGreeting | undefined,
  },
  /** Gives up one of this client's requests, unless it has begun to change something. */
  'request.cancel': request({ id: z.int() }).returns(),
  /** Without `force` it is refused if something cannot be saved. */
  'host.stop': request({ force: z.literal(true).optional() }).returns(),
  /** Hands every pane over to the host that `command` starts. The client is answered, and then hung up on. */
  'host.restart': request({ command: z.array(plainText).min(1) }).returns(),
  /** The time by the host's clock. A bridge asks every few seconds, which also shows that the host is alive. */
  'host.clock': request({}).returns<number>(),
  /** The bytes that a new pane could use, if the system tells. */
  'host.freeMemory': request({}).returns<number | null>(),
  /** Does nothing, but is refused to an agent. A command in a pane asks it before it turns to another machine. */
  'machine.use': request({}).returns(),

  'client.settings': request({}).returns<ClientSettings>(),
  'client.attach': request({
    size,
    looks: looks.optional(),
    resume: place.optional(),
    enter: entrance.optional(),
  }).returns(),
  /** Detaches the client, and sends it summaries and alerts until it attaches. Names are looked up in `project`. */
  'client.follow': request({ project: plainText.optional() }).returns(),
  'client.resize': request({ size, looks: looks.optional() }).returns(),
  'client.painted': request({}).returns(),
  'client.colours': request({ fg: rgb, bg: rgb }).returns(),
  /** Whether the user can see the panes: the window has the focus and nothing covers the grid. */
  'client.watching': request({ watching: z.boolean() }).returns(),
  /** Goes to the focused pane, or to the broadcast's targets. */
  'client.input': request({ events: z.array(inputEvent) }).returns(),
  'client.mouse': request({ pane: target, event: mouseEvent }).returns(),
  'client.broadcast': request({ to: z.enum(['targets', 'every']) }).returns(),
  'client.sidebar': request({}).returns(),
  /** A directory in the project to show. It may begin with `~`, or be relative to the project that is shown now. */
  'client.project': request({ directory: z.string().min(1) }).returns(),
  'buffer.set': request({ text: z.string() }).returns(),
  'buffer.get': request({}).returns<string>(),
};
