import type { ScreenRules } from '../agents/agent.ts';
import type { Screen } from '../terminal/screen.ts';
import { Boot } from './boot.ts';
import { Habits } from './habits.ts';
import type { Moment } from './moment.ts';
import { finalMenu } from './screen/dialog.ts';
import { NO_MEMORY } from './screen/memory.ts';
import { type Dialog, describeDialog } from './screen/question.ts';
import { pauseOf, type Reading, readScreen } from './screen/reading.ts';
import { NESTED_PROMPT } from './screen/wording.ts';
import type { Signals } from './signals/signals.ts';
import { Turn } from './turn.ts';
import { type Look, type Machine, type MachineMemory, NO_INPUT, type Verdict, verdict } from './verdict.ts';
import { WaitTracker } from './waiting.ts';

/** Judges an agent's state from, in this order: a dialog, its boot, its own report of being idle, and its turn. */
export class AgentMachine implements Machine {
  reading: Reading;
  private current = verdict('starting', 'it has drawn nothing yet');
  private readonly boot: Boot;
  private readonly waitTracker: WaitTracker;
  private readonly turn: Turn;
  private readonly habits: Habits;

  constructor(
    private readonly agent: ScreenRules,
    private readonly signals: Signals,
    screen: Screen,
    now: number,
  ) {
    this.habits = new Habits(signals, now);
    this.boot = new Boot(signals, now);
    this.waitTracker = new WaitTracker(signals, now);
    this.turn = new Turn(signals, agent, this.boot);
    this.reading = readScreen(screen, agent, { ...NO_MEMORY, takesPastes: signals.pasteMode === 'on' });
  }

  see(screen: Screen, now: number): void {
    const { keys, motion } = this.signals;
    const before = this.reading;
    const { habits, turn } = this;
    this.reading = readScreen(screen, this.agent, habits.memory(before, turn.active || turn.isOpening(now)));
    const { lines, prompt, dialog } = this.reading;
    if (habits.hasPrompt && !habits.hasFrame && !prompt && !dialog) {
      const answering = before.pause === 'question' && keys.keyAt > keys.enterAt;
      this.reading.pause = answering ? 'question' : pauseOf(this.reading);
    }
    motion.observe({ lines, prompt, title: screen.title }, now, keys);
    this.waitTracker.observe(before, this.reading, this.turn.active, now);
    habits.observe(before, this.reading, now);
  }

  entered(now: number): void {
    const { prompt, dialog } = this.reading;
    const message = (prompt?.draft || this.signals.keys.entered).trim();
    this.habits.entered(this.reading);
    // Most slash commands only open a picker or print a line. One that starts real work will show signs of it.
    if (dialog || !message || message.startsWith('/')) return;
    // If an agent that usually has a prompt shows none, Enter went to something else, such as a picker's search field.
    if (!prompt && (!this.boot.over || (this.agent.rules.length > 0 && !this.habits.typingAtPrompt))) return;
    this.boot.end(now);
    this.turn.submitted(now, prompt);
  }

  decide(moment: Moment): Verdict {
    this.current = this.waiting(moment) ?? this.starting(moment) ?? this.running(moment);
    this.habits.judged(this.reading, this.current.state === 'idle' && this.agent.rules.length === 0);
    return this.current;
  }

  /** Whether the agent seems to have left, and a shell to have taken its place, as happens behind ssh. */
  isAtShellPrompt({ alternate, cursor }: Screen): boolean {
    const { lines, prompt } = this.reading;
    const isLast = lines.findLastIndex(({ text }) => text) === cursor.y;
    if (alternate || !cursor.visible || !isLast || prompt?.framed || prompt?.hasPlaceholder || this.signals.keys.typed)
      return false;
    const before = lines[cursor.y]?.columns(0, cursor.x).padEnd(cursor.x) ?? '';
    return NESTED_PROMPT.test(before) && (this.habits.hasFrame || /[$#%] $/.test(before));
  }

  get dialog(): Dialog | undefined {
    const { dialog, prompt } = this.reading;
    return dialog ?? (this.current.state === 'waiting' && !prompt ? this.bottomOfScreen() : undefined);
  }

  memory(): MachineMemory {
    const { habits, boot, turn, waitTracker } = this;
    return { habits: habits.learnt(), displaced: waitTracker.displaced, booted: boot.over, inTurn: turn.active };
  }

  resume(last: Verdict, { habits, displaced = false, booted, inTurn }: MachineMemory, now: number): void {
    this.current = last;
    if (habits) this.habits.resume(habits);
    this.waitTracker.displaced = displaced;
    if (booted) this.boot.end(now);
    if (inTurn) this.turn.open(now);
  }

  look(): Look {
    const { prompt, dialog, matches } = this.reading;
    if (dialog) return { ...NO_INPUT, dialog: { text: dialog.text, cutOff: !dialog.comparable } };
    // The agent is waiting but its dialog cannot be read, so no other pane can count as asking the same question.
    if (this.current.state === 'waiting')
      return { ...NO_INPUT, dialog: { text: this.bottomOfScreen().text, cutOff: true } };
    const dialogAnnounced = this.turn.active && matches.some(({ state }) => state === 'waiting');
    if (!prompt || prompt.doubt || !this.boot.promptIsReady || dialogAnnounced) return NO_INPUT;
    // A bare prompt after a framed one belongs to another program, most likely the shell that the agent has exited to.
    if (this.habits.hasFrame && !prompt.framed && !prompt.draft) return NO_INPUT;
    return { dialog: null, input: prompt.draft ? 'draft' : 'empty', draft: prompt.draft };
  }

  private bottomOfScreen(): Dialog {
    const page = this.reading;
    const choices = finalMenu(page);
    const atCursor = page.pause === 'question' && !choices && Boolean(page.lines[page.cursor.y]?.text);
    const bottom = { kind: 'a dialog', page, end: page.lines.length, choices, partial: !page.pause };
    return describeDialog({ ...bottom, method: atCursor ? 'line' : undefined }, this.agent.dialogStart);
  }

  private waiting(moment: Moment): Verdict | undefined {
    const { reading, turn } = this;
    const waiting = this.current.state === 'waiting';
    const unexplainedTurn = turn.active && !turn.sign(reading, moment);
    const blocked = this.waitTracker.judge(reading, { waiting, unexplainedTurn }, moment);
    if (blocked === 'unsure') return this.current;
    if (blocked) {
      const question = blocked.question ?? (reading.prompt ? null : this.bottomOfScreen().question);
      return verdict('waiting', blocked.reason, question);
    }
    if (waiting) turn.resume(moment.now);
    return undefined;
  }

  private starting(moment: Moment): Verdict | undefined {
    const reason = this.boot.advance(this.reading, this.waitTracker.layoutAt, moment);
    return reason ? verdict('starting', reason) : undefined;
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
