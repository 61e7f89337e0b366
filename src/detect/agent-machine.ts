import type { ScreenRules } from '../agents/agent.ts';
import type { Screen } from '../protocol/screen.ts';
import type { Machine } from './machine.ts';
import { type Moment, NEVER } from './moment.ts';
import { type Dialog, describeDialog } from './screen/question.ts';
import { type Reading, readScreen, ruleName } from './screen/reading.ts';
import type { Signals } from './signals/signals.ts';
import { Turn } from './turn.ts';
import { type Look, type Verdict, verdict } from './verdict.ts';

/** A half-drawn frame can look like a dialog, or like none. */
const DIALOG_ENTRY_MS = 100;
const DIALOG_EXIT_MS = 350;
const REDRAW_MS = 1000;
/** A boot ends when the prompt has stood this long, or failing a prompt, when the screen has. */
const BOOT_PROMPT_MS = 400;
const BOOT_STILL_MS = 2000;
/** Motion that lasts this long is no boot animation, with and without a prompt in sight. */
const BOOT_RUN_MS = { prompt: 2000, none: 10_000 };
const BOOT_RULE_MS = 30_000;
/** A report of being blocked is stale once the user has pressed a key and the prompt has been back this long. */
const STALE_REPORT_MS = 1000;

/** The states of an agent, known or not. In order: a dialog, the boot, its own report, its turn. */
export class AgentMachine implements Machine {
  reading: Reading;
  private current = verdict('starting', 'it has drawn nothing yet');
  private readonly turn: Turn;
  private booted = false;
  /** Since when the screen has, or has not, shown a prompt and a dialog. */
  private promptChangedAt: number;
  private dialogChangedAt: number;
  /** Whether the input box left the screen in mid-turn, and not at the user's request. */
  private displaced = false;
  /** Whether what is being typed began at the prompt. */
  private typingAtPrompt = false;

  constructor(
    private readonly agent: ScreenRules,
    private readonly signals: Signals,
    screen: Screen,
    private readonly startedAt: number,
  ) {
    this.turn = new Turn(
      signals,
      agent.rules.some(({ state }) => state === 'working'),
    );
    this.reading = readScreen(screen, agent, '');
    this.promptChangedAt = this.dialogChangedAt = startedAt;
  }

  see(screen: Screen, now: number): void {
    const { keys, motion } = this.signals;
    const before = this.reading;
    this.reading = readScreen(screen, this.agent, this.typingAtPrompt ? keys.typed : '');
    const { lines, prompt, dialog } = this.reading;
    motion.observe({ lines, prompt, title: screen.title }, now, keys);
    if (!dialog !== !before.dialog) this.dialogChangedAt = now;
    if (!prompt !== !before.prompt) {
      this.promptChangedAt = now;
      const asked = keys.touchedAt > keys.enterAt && now - keys.touchedAt < REDRAW_MS;
      this.displaced = Boolean(before.prompt?.framed) && this.turn.active && !asked;
    }
    if (!keys.typed) this.typingAtPrompt = Boolean(prompt && !dialog);
  }

  entered(now: number): void {
    const { prompt, dialog } = this.reading;
    const message = (prompt?.draft || this.signals.keys.entered).trim();
    // A slash command mostly opens a picker or prints a line. One that works shows it.
    if (dialog || !message || message.startsWith('/') || (!prompt && !this.booted)) return;
    this.booted = true;
    this.turn.submitted(now);
  }

  decide(moment: Moment): Verdict {
    this.current = this.waiting(moment) ?? this.booting(moment) ?? this.running(moment);
    return this.current;
  }

  look(): Look {
    const { prompt, dialog = this.unseenDialog() } = this.reading;
    if (dialog) return { dialog: { text: dialog.text, cutOff: dialog.cutOff }, input: 'absent', draft: '' };
    const announced = this.reading.matches.some(({ state }) => state === 'waiting');
    if (!prompt || prompt.doubt || !this.booted || (announced && this.turn.active))
      return { dialog: null, input: 'absent', draft: '' };
    return { dialog: null, input: prompt.draft ? 'draft' : 'empty', draft: prompt.draft };
  }

  /** A dialog that is known to be there, but whose shape is not: nothing can be the same question. */
  private unseenDialog(): Dialog | undefined {
    if (this.current.state !== 'waiting') return undefined;
    return { ...this.bottomOfScreen(), cutOff: true };
  }

  private bottomOfScreen(): Dialog {
    const { lines } = this.reading;
    return describeDialog(lines, { kind: 'a dialog', end: lines.length }, this.agent.dialogStart);
  }

  private waiting(moment: Moment): Verdict | undefined {
    const { dialog, prompt } = this.reading;
    const { keys, reports, motion } = this.signals;
    const report = reports.current;
    const wasWaiting = this.current.state === 'waiting';
    const redrawing = moment.within(REDRAW_MS, keys.resizedAt);
    if (dialog) {
      const settled = !redrawing && !moment.within(DIALOG_ENTRY_MS, this.dialogChangedAt);
      if (wasWaiting || settled || report?.state === 'blocked')
        return verdict('waiting', `it shows a dialog: ${dialog.kind}`, dialog.question);
      if (!report) return this.current;
    }
    if (report?.state === 'blocked') {
      const answeredAt = Math.max(keys.enterAt, keys.interruptAt);
      const stale =
        prompt && answeredAt > report.at && !moment.within(STALE_REPORT_MS, Math.max(answeredAt, this.promptChangedAt));
      if (!stale)
        return verdict('waiting', 'it reports that it is blocked', report.message ?? this.bottomOfScreen().question);
      reports.forget(report);
    }
    if (dialog) return this.current;
    if (wasWaiting && !prompt && (redrawing || moment.within(DIALOG_EXIT_MS, this.dialogChangedAt)))
      return this.current;
    const still = !moment.within(wasWaiting ? 0 : DIALOG_EXIT_MS * 2, Math.max(motion.textAt, this.promptChangedAt));
    const answered =
      keys.enterAt > this.promptChangedAt &&
      motion.sustained(DIALOG_EXIT_MS) &&
      moment.within(REDRAW_MS, motion.run.to);
    if (
      this.displaced &&
      this.turn.active &&
      still &&
      !answered &&
      report?.state !== 'idle' &&
      !this.turn.sign(this.reading, moment)
    ) {
      return verdict('waiting', 'something has taken the place of its input box', this.bottomOfScreen().question);
    }
    if (wasWaiting) this.resume(moment.now);
    return undefined;
  }

  /** A dialog has closed. Its turn goes on, unless Esc closed it. */
  private resume(now: number): void {
    const { keys, motion } = this.signals;
    const escaped = keys.interruptAt === keys.keyAt && keys.interruptAt > keys.enterAt;
    motion.endRun();
    if (this.turn.active && !escaped) this.turn.open(now);
    else this.turn.close();
  }

  private booting(moment: Moment): Verdict | undefined {
    if (this.booted) return undefined;
    const reason = this.bootReason(moment);
    this.booted = !reason;
    return reason ? verdict('starting', reason) : undefined;
  }

  private bootReason(moment: Moment): string | undefined {
    const { prompt, matches, lines } = this.reading;
    const { motion, reports, keys } = this.signals;
    const rule = matches.find(({ state }) => state === 'starting');
    if (rule && moment.within(BOOT_RULE_MS, this.startedAt)) return ruleName(rule);
    const report = reports.current;
    if (report?.state === 'working' || (report && !this.agent.rules.length)) return undefined;
    if (moment.within(BOOT_PROMPT_MS, motion.loadingAt) && moment.within(BOOT_RULE_MS, this.startedAt))
      return 'it is loading';
    if (prompt && this.turn.sign(this.reading, moment)) return undefined;
    if (motion.sustained(prompt ? BOOT_RUN_MS.prompt : BOOT_RUN_MS.none) && motion.run.from > motion.loadingAt)
      return undefined;
    const changedAt = Math.max(
      this.promptChangedAt,
      this.dialogChangedAt,
      keys.keyAt > NEVER ? motion.run.to : motion.textAt,
    );
    if (!lines.some(({ text }) => text) && moment.within(BOOT_RULE_MS, this.startedAt))
      return 'it has drawn nothing yet';
    if (moment.within(prompt ? BOOT_PROMPT_MS : BOOT_STILL_MS, changedAt)) return 'its first screen has not settled';
    motion.endRun();
    return undefined;
  }

  private running(moment: Moment): Verdict {
    const report = this.signals.reports.current;
    if (report?.state === 'idle' && report.at >= this.signals.keys.enterAt) {
      this.turn.close();
      return verdict('idle', 'it reports that it is idle');
    }
    const reason = this.turn.advance(this.reading, moment);
    if (reason) return verdict('working', reason);
    return verdict('idle', this.reading.prompt ? 'it rests at its input prompt' : 'nothing is happening');
  }
}
