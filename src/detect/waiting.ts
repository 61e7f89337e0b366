import { type Moment, NEVER } from './moment.ts';
import type { Reading } from './screen/reading.ts';
import type { Signals } from './signals/signals.ts';

/** How long a dialog must be on screen, or off it, to count. A half-drawn frame can mislead either way. */
const ENTRY_MS = 100;
const EXIT_MS = 350;
/** How long a program may take to redraw after a key or a resize. */
const REDRAW_MS = 1000;
/** How long something unknown must stand in the input box's place. */
const DISPLACED_MS = 500;

/** `unsure` is a moment of doubt, in which the previous verdict stands. */
export type Blocked = { reason: string; question?: string | null } | 'unsure' | undefined;

/** Tracks whether an agent waits for the user: it shows a dialog, reports being blocked, or has lost its input box. */
export class WaitTracker {
  private promptChangedAt: number;
  private dialogChangedAt = NEVER;
  /** Whether the input box left the screen in mid-turn, and not at the user's request. */
  displaced = false;

  constructor(
    private readonly signals: Signals,
    now: number,
  ) {
    this.promptChangedAt = now;
  }

  /** When a prompt or a dialog last came or went. */
  get layoutAt(): number {
    return Math.max(this.promptChangedAt, this.dialogChangedAt);
  }

  observe(before: Reading, { prompt, dialog }: Reading, inTurn: boolean, now: number): void {
    if (!dialog !== !before.dialog) this.dialogChangedAt = now;
    if (!prompt === !before.prompt) return;
    const { touchedAt, enterAt, entered } = this.signals.keys;
    const asked = now - touchedAt < REDRAW_MS && (touchedAt > enterAt || entered.startsWith('/'));
    this.promptChangedAt = now;
    this.displaced = Boolean(before.prompt?.framed) && inTurn && !asked;
  }

  /** `unexplainedTurn` means that a turn is running although the agent shows no sign of working. */
  judge(
    { dialog, prompt, pause, unreadQuestion }: Reading,
    was: { waiting: boolean; unexplainedTurn: boolean },
    moment: Moment,
  ): Blocked {
    const redrawing = () => moment.within(REDRAW_MS, this.signals.keys.resizedAt);
    const report = this.blockedReport(Boolean(prompt && !dialog), moment);
    if (dialog) {
      const settled = was.waiting || report || !(redrawing() || moment.within(ENTRY_MS, this.dialogChangedAt));
      return settled ? { reason: `it shows a dialog: ${dialog.kind}`, question: dialog.question } : 'unsure';
    }
    if (report) return { reason: 'it reports that it is blocked', question: report.message };
    if (prompt) return undefined;
    if (was.waiting && (redrawing() || moment.within(EXIT_MS, this.dialogChangedAt))) return 'unsure';
    const displaced = this.displaced || pause === 'question';
    if (!displaced || !was.unexplainedTurn || this.signals.reports.current?.state === 'idle') return undefined;
    const { motion, keys } = this.signals;
    const anyMotionAt = was.waiting ? (motion.sustained(EXIT_MS) ? motion.run.to : NEVER) : motion.textAt;
    // A spinner or a counter may go on beside a question.
    const movedAt = unreadQuestion ? (was.waiting ? NEVER : motion.wordsAt) : anyMotionAt;
    if (moment.within(DISPLACED_MS, Math.max(movedAt, this.promptChangedAt, keys.enterAt))) return undefined;
    return { reason: 'something has taken the place of its input box' };
  }

  /** A report is stale once the user has answered and the prompt has been back for a while. */
  private blockedReport(atPrompt: boolean, moment: Moment) {
    const { keys, reports } = this.signals;
    const report = reports.current;
    if (report?.state !== 'blocked') return undefined;
    const answeredAt = Math.max(keys.enterAt, keys.interruptAt);
    if (!atPrompt || answeredAt <= report.at || moment.within(REDRAW_MS, Math.max(answeredAt, this.layoutAt)))
      return report;
    reports.forget(report);
    return undefined;
  }
}
