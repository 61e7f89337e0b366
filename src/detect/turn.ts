import type { Rule, ScreenRules } from '../agents/agent.ts';
import type { Boot } from './boot.ts';
import { type Moment, NEVER } from './moment.ts';
import { type Reading, ruleName } from './screen/reading.ts';
import { INTERRUPT_HINT } from './screen/wording.ts';
import type { Signals } from './signals/signals.ts';

/** How long Enter may take to empty the input box. */
const SUBMIT_MS = 2000;
/** A turn gets this long to show some sign of life, CPU samples included. */
const OPENING_MS = 1300;
/** How long the screen must move before that alone starts a turn: after Enter, by itself, and right after the boot. */
const RUN_MS = { prompted: 300, unprompted: 1000, afterBoot: 1500 };
/**
 * How much stillness ends a turn. It depends on whether the agent's sign of working has gone or never came, whether the
 * agent has no rules, and whether a counter was ticking.
 */
const QUIET_MS = { signGone: 300, signMissing: 550, noRules: 850, counter: 1400 };
/** How long a sign of working (a title, a report or a matching rule) is believed while nothing on screen moves. */
const SIGN_LIFE_MS = { title: 2000, report: 3000, screen: 30_000 };
/** What an agent draws this soon after Esc is its reaction, not more work. */
const WIND_DOWN_MS = 400;
/** How long a turn can last while the agent draws nothing. */
const SILENCE_MS = 60_000;
/** CPU use is ignored for this long after a key, since handling keys costs an agent more CPU than thinking does. */
const TYPING_COST_MS = 1000;
const CPU_SAMPLE_LIFE_MS = 3000;

const CHANGING = 'the screen is changing';

/** A line break at the end of a draft shows only in the height of its box. */
const appearance = (prompt: Reading['prompt']) => (prompt ? `${prompt.bottom - prompt.top} ${prompt.draft}` : '');

/** Whether an agent is in the middle of a turn. Starting one takes more evidence than keeping it going. */
export class Turn {
  active = false;
  private readonly hasRules: boolean;
  private openedAt = NEVER;
  /** The last time at which a rule or a report said that this turn is running. */
  private signedUntil = NEVER;
  /** Whether the footer has offered to interrupt this turn. */
  private hinted = false;
  private computing = false;
  private submittedAt = NEVER;
  private promptAtEnter = '';

  constructor(
    private readonly signals: Signals,
    agent: ScreenRules,
    private readonly boot: Boot,
  ) {
    this.hasRules = agent.rules.some(({ state }) => state === 'working');
  }

  /** Enter was pressed on a message. */
  submitted(now: number, prompt: Reading['prompt']): void {
    this.submittedAt = now;
    this.promptAtEnter = appearance(prompt);
  }

  /** Whether a message has just been submitted, though its turn has not been seen to start. */
  isOpening(now: number): boolean {
    return now - this.submittedAt < SUBMIT_MS;
  }

  /** A dialog has closed. The turn that it was part of goes on, unless Esc closed it. */
  resume(now: number): void {
    const { keys, motion } = this.signals;
    const escaped = keys.interruptAt === keys.keyAt && keys.interruptAt > keys.enterAt;
    motion.endRun();
    if (this.active && !escaped) this.open(now);
    else this.close();
  }

  close(): void {
    if (this.active) this.signals.motion.endRun();
    this.active = false;
    this.submittedAt = NEVER;
  }

  /** Why the agent is working, if it is. */
  advance(reading: Reading, moment: Moment): string | undefined {
    const sign = this.sign(reading, moment);
    const start = this.submission(reading, moment) ?? (this.active ? undefined : (sign ?? this.movement(moment)));
    if (start) this.open(moment.now);
    if (!this.active) return undefined;
    this.signedUntil = sign ? Infinity : Math.min(this.signedUntil, moment.now);
    const reason = sign ?? start ?? this.hold(reading, moment);
    if (!reason) this.close();
    // This check schedules another evaluation, so that a turn without a sign can end.
    else if (!sign) moment.within(QUIET_MS.signGone, this.openedAt);
    return reason;
  }

  /** Returns the rule or report that says the agent is working. After Esc, none counts until the agent carries on. */
  sign({ matches, prompt }: Reading, moment: Moment): string | undefined {
    if (this.interrupted) return undefined;
    const report = this.signals.reports.current;
    if (report?.state === 'working') {
      // Claude goes on reporting work for as long as a background shell lives.
      const doubted = prompt && this.hasRules;
      if (!doubted || moment.within(SIGN_LIFE_MS.report, Math.max(report.at, this.ownMotionAt))) {
        return 'it reports that it is working';
      }
    }
    const rule = matches.find((match) => match.state === 'working' && this.isFresh(match, moment));
    return rule && ruleName(rule);
  }

  private isFresh({ region }: Rule, moment: Moment): boolean {
    const { motion } = this.signals;
    const aliveAt = Math.max(motion.textAt, motion.titleAt, motion.shimmerAt);
    // Between turns, typing must not bring a stale sign back to life.
    const newAt = region === 'title' ? motion.titleAt : this.ownMotionAt;
    return moment.within(region === 'title' ? SIGN_LIFE_MS.title : SIGN_LIFE_MS.screen, this.active ? aliveAt : newAt);
  }

  open(now: number): void {
    this.active = true;
    this.openedAt = now;
    this.signedUntil = NEVER;
    this.hinted = this.computing = false;
  }

  /** When the screen last changed other than in answer to the user. */
  private get ownMotionAt(): number {
    return Math.max(this.signals.motion.run.to, this.signals.motion.liveHintAt);
  }

  private get interrupted(): boolean {
    const { keys, reports, motion } = this.signals;
    if (keys.interruptAt <= Math.max(keys.enterAt, reports.current?.at ?? NEVER)) return false;
    return Math.max(this.ownMotionAt, this.active ? motion.textAt : NEVER) < keys.interruptAt + WIND_DOWN_MS;
  }

  private submission({ prompt }: Reading, moment: Moment): string | undefined {
    const { cpu, keys } = this.signals;
    if (!moment.within(SUBMIT_MS, this.submittedAt)) return undefined;
    // If a draft stays after Enter, either Enter picked a completion or broke the line, or the program is too busy to
    // draw. A busy one uses the CPU and leaves its box as it was.
    const computing = cpu.busy && cpu.measuredFrom >= this.submittedAt && keys.keyAt <= keys.enterAt;
    if (prompt?.draft && !(computing && appearance(prompt) === this.promptAtEnter)) return undefined;
    this.submittedAt = NEVER;
    return 'a message was submitted';
  }

  private movement(moment: Moment): string | undefined {
    const { motion, keys } = this.signals;
    const { from, to } = motion.run;
    const untouched = keys.enterAt < this.boot.endedAt;
    if (untouched && motion.loadingAt >= from) return undefined;
    const prompted = !untouched && from - keys.enterAt < SUBMIT_MS && !keys.entered.startsWith('/');
    const needed = prompted ? RUN_MS.prompted : from < this.boot.endedAt ? RUN_MS.afterBoot : RUN_MS.unprompted;
    return motion.sustained(needed) && moment.within(QUIET_MS.noRules, to) ? 'the screen keeps changing' : undefined;
  }

  private hold(reading: Reading, moment: Moment): string | undefined {
    const { motion, keys } = this.signals;
    if (this.interrupted) {
      return moment.within(QUIET_MS.signMissing, keys.interruptAt) ? 'it was just interrupted' : undefined;
    }
    if (this.signedUntil === NEVER) return this.holdWithoutSign(reading, moment);
    const quietMs = reading.prompt ? QUIET_MS.signGone : QUIET_MS.noRules;
    return moment.within(quietMs, Math.max(this.signedUntil, motion.textAt)) ? CHANGING : undefined;
  }

  private holdWithoutSign({ regions, prompt, pause }: Reading, moment: Moment): string | undefined {
    const { motion, keys, cpu } = this.signals;
    const movedAt = Math.max(motion.textAt, motion.titleAt, motion.shimmerAt, this.openedAt);
    if (INTERRUPT_HINT.test(regions.footer) && moment.within(SIGN_LIFE_MS.screen, movedAt)) {
      this.hinted = true;
      return 'its footer offers to interrupt it';
    }
    if (moment.within(this.hasRules && prompt ? QUIET_MS.signMissing : QUIET_MS.noRules, movedAt)) return CHANGING;
    // A status line that offered to interrupt the turn has come and gone, so the turn is not just slow to show itself.
    const signGone = prompt && motion.liveHintAt > this.openedAt && !INTERRUPT_HINT.test(regions.status);
    if (!signGone && motion.counterAt === motion.textAt && moment.within(QUIET_MS.counter, motion.counterAt))
      return 'a counter is running';
    if (this.hinted && prompt?.draft === '') return undefined;
    const measured = this.hasRules && cpu.measuredFrom >= keys.enterAt;
    if (!measured && !signGone && moment.within(OPENING_MS, this.openedAt)) return 'the turn has just begun';
    // Typing explains CPU use that began with it, but not CPU use that was already keeping the turn going.
    const typing = !this.computing && keys.keyAt > keys.enterAt && moment.within(TYPING_COST_MS, keys.keyAt);
    this.computing = cpu.busy && !typing && moment.within(CPU_SAMPLE_LIFE_MS, cpu.sampledAt);
    if (!(this.computing || pause === 'busy') || !moment.within(SILENCE_MS, movedAt)) return undefined;
    return this.computing ? 'its processes are using the CPU' : 'its prompt has not come back';
  }
}
