import { type Moment, NEVER } from './moment.ts';
import { type Reading, ruleName } from './screen/reading.ts';
import { INTERRUPT_HINT } from './screen/wording.ts';
import type { Signals } from './signals/signals.ts';

/** How long Enter may take to empty the input box. */
const SUBMIT_MS = 2000;
/** A turn gets this long to show some sign of life, CPU samples included. */
const OPENING_MS = 1300;
/** How long the screen must move before that alone starts a turn. */
const UNPROMPTED_RUN_MS = 1000;
const PROMPTED_RUN_MS = 300;
/** How much stillness ends a turn: after the agent's own sign has gone, without such a sign, and after a counter. */
const QUIET_MS = { signed: 300, unsigned: 850, counter: 1400 };
/** How long a sign is believed while nothing moves. */
const SIGN_LIFE_MS = { title: 2000, report: 3000, screen: 30_000 };
/** What an agent draws this soon after Esc is its reaction, not more work. */
const WIND_DOWN_MS = 400;
const CPU_HOLD_MS = 60_000;
/** Typing costs more CPU than thinking does. */
const TYPING_COST_MS = 1000;
const CPU_SAMPLE_LIFE_MS = 3000;

/** Whether an agent is in the middle of a turn. Starting one takes more evidence than keeping it going. */
export class Turn {
  active = false;
  private openedAt = NEVER;
  /** When a rule or a report last said that this turn is running. */
  private signedAt = NEVER;
  private hinted = false;
  private submittedAt = NEVER;

  constructor(
    private readonly signals: Signals,
    private readonly hasRules: boolean,
  ) {}

  /** Enter was pressed on a message. */
  submitted(now: number): void {
    this.submittedAt = now;
  }

  /** Begins the turn, or takes it up again after a dialog. */
  open(now: number): void {
    this.active = true;
    this.openedAt = now;
    this.signedAt = NEVER;
    this.hinted = false;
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
    if (sign) this.signedAt = Infinity;
    else this.signedAt = Math.min(this.signedAt, moment.now);
    const reason = sign ?? start ?? this.hold(reading, moment);
    if (!reason) this.close();
    return reason;
  }

  /** What the agent itself says. Esc voids that until it is seen to carry on. */
  sign({ matches, prompt }: Reading, moment: Moment): string | undefined {
    if (this.interrupted) return undefined;
    const { motion, reports, keys } = this.signals;
    const report = reports.current;
    const aliveAt = Math.max(motion.textAt, motion.titleAt, motion.liveHintAt);
    if (report?.state === 'working') {
      // Claude goes on reporting work for as long as a background shell lives.
      const believed =
        !prompt || !this.hasRules || moment.within(SIGN_LIFE_MS.report, Math.max(report.at, this.ownMotionAt));
      if (believed) return 'it reports that it is working';
    }
    const rule = matches.find(({ state, region }) => {
      if (state !== 'working') return false;
      if (region !== 'title') return moment.within(SIGN_LIFE_MS.screen, aliveAt);
      return moment.within(
        SIGN_LIFE_MS.title,
        this.active ? aliveAt : motion.titleAt > keys.interruptAt ? motion.titleAt : NEVER,
      );
    });
    return rule && ruleName(rule);
  }

  /** The latest motion that was no echo. */
  private get ownMotionAt(): number {
    return Math.max(this.signals.motion.run.to, this.signals.motion.liveHintAt);
  }

  private get interrupted(): boolean {
    const { keys, reports, motion } = this.signals;
    if (keys.interruptAt <= Math.max(keys.enterAt, reports.current?.at ?? NEVER)) return false;
    return Math.max(this.ownMotionAt, this.active ? motion.textAt : NEVER) < keys.interruptAt + WIND_DOWN_MS;
  }

  private submission({ prompt }: Reading, moment: Moment): string | undefined {
    // Enter also picks a completion, and then the draft stays.
    if (!moment.within(SUBMIT_MS, this.submittedAt) || prompt?.draft) return undefined;
    this.submittedAt = NEVER;
    return 'a message was submitted';
  }

  private movement(moment: Moment): string | undefined {
    const { motion, keys } = this.signals;
    const prompted = motion.run.from - keys.enterAt < SUBMIT_MS && !keys.entered.startsWith('/');
    const moving = motion.sustained(prompted ? PROMPTED_RUN_MS : UNPROMPTED_RUN_MS);
    return moving && moment.within(QUIET_MS.unsigned, motion.run.to) ? 'the screen keeps changing' : undefined;
  }

  private hold({ regions, prompt }: Reading, moment: Moment): string | undefined {
    const { motion, keys, cpu } = this.signals;
    if (this.interrupted)
      return moment.within(WIND_DOWN_MS + 100, keys.interruptAt) ? 'it was just interrupted' : undefined;
    if (this.signedAt > NEVER) {
      const quietMs = prompt ? QUIET_MS.signed : QUIET_MS.unsigned;
      return moment.within(quietMs, Math.max(this.signedAt, motion.textAt)) ? 'the screen is changing' : undefined;
    }
    const movedAt = Math.max(motion.textAt, motion.titleAt, motion.liveHintAt, this.openedAt);
    if (INTERRUPT_HINT.test(regions.footer) && moment.within(SIGN_LIFE_MS.screen, movedAt)) {
      this.hinted = true;
      return 'its footer offers to interrupt it';
    }
    if (moment.within(QUIET_MS.unsigned, movedAt)) return 'the screen is changing';
    if (motion.counterAt === motion.textAt && moment.within(QUIET_MS.counter, motion.counterAt))
      return 'a counter is running';
    if (this.hinted && prompt?.draft === '') return undefined;
    if (moment.within(OPENING_MS, this.openedAt)) return 'the turn has just begun';
    const typing = keys.keyAt > keys.enterAt && moment.within(TYPING_COST_MS, keys.keyAt);
    const computing = cpu.busy && !typing && moment.within(CPU_SAMPLE_LIFE_MS, cpu.sampledAt);
    return computing && moment.within(CPU_HOLD_MS, movedAt) ? 'its processes are using the CPU' : undefined;
  }
}
