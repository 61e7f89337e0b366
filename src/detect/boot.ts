import { type Moment, NEVER } from './moment.ts';
import { type Reading, ruleName } from './screen/reading.ts';
import type { Signals } from './signals/signals.ts';

/** A boot ends when the prompt has been on screen this long. Without a prompt, the whole screen must stand still. */
const PROMPT_MS = 400;
const STILL_MS = 2000;
/** Without a prompt, motion that lasts this long is no boot animation. */
const RUN_MS = 10_000;
/** After this long the agent counts as booted, whatever its screen says. */
const LONGEST_MS = 30_000;

/** An agent's start-up, during which an input box may be drawn but does not take messages yet. */
export class Boot {
  endedAt = NEVER;
  /** Whether the prompt has been on screen long enough. A first prompt must wait even if the boot seemed to be over. */
  promptIsReady = false;

  constructor(
    private readonly signals: Signals,
    private readonly startedAt: number,
  ) {}

  get over(): boolean {
    return this.endedAt > NEVER;
  }

  /** The user has sent a message, so the agent is up. */
  end(now: number): void {
    this.promptIsReady = true;
    if (!this.over) this.endedAt = now;
  }

  /** Returns why the agent is still booting, if it is. `layoutAt` is when a prompt or dialog last came or went. */
  advance(reading: Reading, layoutAt: number, moment: Moment): string | undefined {
    if (this.promptIsReady) return undefined;
    const reason = this.reason(reading, Math.max(layoutAt, this.startedAt), moment);
    if (reason) return this.over ? undefined : reason;
    if (!this.over) this.endedAt = moment.now;
    this.promptIsReady = Boolean(reading.prompt);
    return undefined;
  }

  private reason({ prompt, matches }: Reading, layoutAt: number, moment: Moment): string | undefined {
    const { motion, reports } = this.signals;
    if (reports.current?.state === 'working' || !moment.within(LONGEST_MS, layoutAt)) return undefined;
    const rule = matches.find(({ state }) => state === 'starting');
    if (rule) return ruleName(rule);
    if (reports.current) return undefined;
    if (moment.within(PROMPT_MS, motion.loadingAt)) return 'it is loading';
    if (prompt) return moment.within(PROMPT_MS, layoutAt) ? 'its input prompt has only just appeared' : undefined;
    if (motion.textAt <= this.startedAt) return 'it has drawn nothing yet';
    const moving = !motion.sustained(RUN_MS) && moment.within(STILL_MS, Math.max(layoutAt, motion.textAt));
    return moving ? 'its first screen has not settled' : undefined;
  }
}
