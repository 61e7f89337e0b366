// Checks everything that comes from another machine's host, before any other code sees it. It throws on a bad message.
import { z } from 'zod';
import { visibleText } from '../../terminal/visible-text.ts';
import { BEAT_ID } from '../bridge.ts';
import type { HostGreeting } from '../requests/client.ts';
import type { HostEvents } from '../view.ts';
import { EVENTS } from './events.ts';
import { checkFrom, count, flag, number, type Origin, object, wording } from './parts.ts';
import { NEVER_ASKED, RESULTS } from './results.ts';
import { ScreenBudget } from './rows.ts';

const MAX_EVENT_BYTES = 8 * 1024 * 1024;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;
/** The time that a message takes cannot be told from a difference between the clocks, so a small one is ignored. */
const CLOCK_TOLERANCE_MS = 2000;
/** Notices, alerts and bells beyond this many in a second are dropped. */
const MAX_INTERRUPTIONS = 50;
const INTERRUPTIONS: string[] = ['notice', 'alert', 'bell', 'copy'] satisfies (keyof HostEvents)[];

const version = z.string().max(100).transform(visibleText);
const greeting = object<HostGreeting>({
  protocol: count,
  version,
  pid: count,
  now: number.optional(),
  handsOver: flag.optional(),
  fellBack: flag.optional(),
});
const printed = z.string().max(1024 * 1024);
const bridgeAnswer = z.discriminatedUnion('bridge', [
  z.object({ bridge: z.literal('refused'), text: wording }),
  z.object({ bridge: z.literal('idle'), version, protocol: count }),
  z.object({ bridge: z.literal('ran'), exitCode: count.max(255), stdout: printed, stderr: printed }),
]);
const reply = z.object({
  id: z.int(),
  result: z.unknown().optional(),
  error: wording.optional(),
  binary: z.literal(true).optional(),
  again: z.literal(true).optional(),
});

export type Answer = z.output<typeof bridgeAnswer> | { bridge: 'joined'; greeting: HostGreeting } | { bridge: 'again' };
type Checked = z.output<typeof reply> | { event: keyof HostEvents; data: unknown };

/** Checks the answer to an order, which is the bridge's own or else the host's reply to `hello`. */
export function opening(message: unknown, isGreeting: boolean): Answer {
  if (!isGreeting) return bridgeAnswer.parse(message);
  const { error, result, again } = reply.parse(message);
  if (again) return { bridge: 'again' };
  return error ? { bridge: 'refused', text: error } : { bridge: 'joined', greeting: greeting.parse(result) };
}

/** There is one for each connection. */
export class Inspector {
  /** Whether the host has said that it was stopped. */
  hostStopped = false;
  private readonly origin: Origin;
  private readonly asked = new Map<number, string>();
  private readonly screens = new ScreenBudget();
  private interruptions = { since: 0, count: 0 };
  private checking = '';

  constructor(machine: string) {
    this.origin = { machine, aheadMs: 0 };
  }

  get messageLimit(): number {
    return this.asked.size > 0 ? MAX_REPLY_BYTES : MAX_EVENT_BYTES;
  }

  get unanswered(): number[] {
    return [...this.asked.keys()];
  }

  setClock(now: number | undefined): void {
    const aheadMs = Math.round((now ?? Date.now()) - Date.now());
    if (Math.abs(aheadMs - this.origin.aheadMs) > CLOCK_TOLERANCE_MS) this.origin.aheadMs = aheadMs;
  }

  /** Notes a request, so that its reply is expected. Returns it with any time in it by the host's clock. */
  sending(message: unknown): unknown {
    const { id, method, params } = message as { id?: number; method: string; params: { since?: number } };
    if (NEVER_ASKED.some((each) => each === method)) throw new Error(`"${method}" is not for another machine.`);
    if (id !== undefined) this.asked.set(id, method);
    if (method !== 'timeline.read' || params.since === undefined) return message;
    return { id, method, params: { ...params, since: params.since + this.origin.aheadMs } };
  }

  /** Returns the message as the client may have it, or nothing if the client is not to see it. */
  receiving(message: unknown, bytes: Buffer): Checked | undefined {
    const { event, data } = (message ?? {}) as { event?: unknown; data?: unknown };
    const checked = typeof event === 'string' ? this.checkEvent(event, data, bytes) : this.checkReply(message, bytes);
    this.checking = '';
    return checked;
  }

  /** Says in a few safe words what was wrong. */
  describe(error: unknown): string {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const fault = issue ? [issue.path.join('.'), issue.message] : [(error as Error).message.replace(/\.$/, '')];
    const words = error instanceof SyntaxError ? ['it is not JSON'] : [this.checking, ...fault];
    return visibleText(words.filter(Boolean).join(': ').slice(0, 200));
  }

  private checkReply(message: unknown, bytes: Buffer): Checked | undefined {
    const { id, result, error, binary, again } = reply.parse(message);
    if (id === BEAT_ID) return void this.setClock(number.optional().parse(result));
    const method = this.asked.get(id);
    if (method === undefined) throw new Error('a reply to nothing that was asked');
    this.checking = method;
    const schema = (RESULTS as Record<string, z.ZodType | undefined>)[method];
    const hasResult = schema && error === undefined && !again;
    const value = hasResult ? checkFrom(this.origin, schema, binary ? bytes : result) : undefined;
    this.asked.delete(id);
    return Buffer.isBuffer(value) ? { id, binary: true } : { id, result: value, error, again };
  }

  private checkEvent(name: string, given: unknown, bytes: Buffer): Checked | undefined {
    // A later version may have more to say.
    if (!Object.hasOwn(EVENTS, name)) return undefined;
    const event = name as keyof HostEvents;
    this.checking = event;
    if (INTERRUPTIONS.includes(event) && !this.mayInterrupt()) return undefined;
    const data = checkFrom<unknown>(this.origin, EVENTS[event], given);
    if (event === 'paint') this.screens.paint(data as HostEvents['paint'], bytes);
    if (event === 'popupOpened') this.screens.popupOpened((data as HostEvents['popupOpened']).id);
    if (event === 'popupClosed') this.screens.popupClosed((data as HostEvents['popupClosed']).id);
    // Another machine cannot tell this client to leave.
    if (event === 'goodbye') this.hostStopped = true;
    return event === 'goodbye' ? undefined : { event, data };
  }

  private mayInterrupt(): boolean {
    const now = performance.now();
    if (now - this.interruptions.since > 1000) this.interruptions = { since: now, count: 0 };
    return ++this.interruptions.count <= MAX_INTERRUPTIONS;
  }
}
