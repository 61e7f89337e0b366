import { isShell, programName } from '../agents/recognise.ts';
import type { Screen } from '../terminal/screen.ts';
import { visibleText } from '../terminal/visible-text.ts';
import type { Moment } from './moment.ts';
import {
  choiceDialog,
  type DialogMatch,
  lineQuestion,
  openQuestion,
  type Page,
  questionAbove,
} from './screen/dialog.ts';
import { Line } from './screen/line.ts';
import { NO_MEMORY } from './screen/memory.ts';
import { asksConsent } from './screen/options.ts';
import { findPrompt } from './screen/prompt.ts';
import { type Dialog, describeDialog } from './screen/question.ts';
import { pageOf } from './screen/reading.ts';
import { NESTED_PROMPT } from './screen/wording.ts';
import type { Signals } from './signals/signals.ts';
import { type Look, type Machine, NO_INPUT, type Verdict, verdict } from './verdict.ts';

/** A line counts as a question only once it has stood still this long, since scrolling output can end in anything. */
const QUESTION_STILL_MS = 200;
/** Within this time after Enter, a quick command has finished and even a slow shell prompt is back. */
const QUICK_COMMAND_MS = 600;
const LINE_UNDER_WAY_MS = 2000;
const FULL_SCREEN_RUN_MS = 1000;
const FULL_SCREEN_QUIET_MS = 1000;
const SHELL_PROMPT = /[$#%>❯›»λ] $|^➜ .* $/;

/** The states of a shell and of the plain commands that it runs. */
export class CommandMachine implements Machine {
  private lines: Line[] = [];
  dialog: Dialog | undefined;
  private current = verdict('idle', 'the shell is at its prompt');

  /** `job` gives the command line in the foreground, or null for the pane's own shell. */
  constructor(
    private readonly signals: Signals,
    private screen: Screen,
    private readonly job: () => readonly string[] | null,
  ) {}

  see(screen: Screen, now: number): void {
    const { motion, keys } = this.signals;
    this.screen = screen;
    this.lines = screen.rows.map(Line.of);
    motion.observe({ lines: this.lines, title: screen.title, prompt: undefined }, now, keys);
    this.dialog = this.findDialog();
  }

  decide(moment: Moment): Verdict {
    this.current = this.judge(moment);
    return this.current;
  }

  resume(last: Verdict): void {
    this.current = last;
  }

  look(): Look {
    const { dialog } = this;
    if (dialog) return { ...NO_INPUT, dialog: { text: dialog.text, cutOff: !dialog.comparable } };
    if (this.command || !SHELL_PROMPT.test(this.beforeTyping)) return NO_INPUT;
    const draft =
      this.signals.keys.typed || this.cursorLine?.columns(this.screen.cursor.x).split('  ')[0]?.trim() || '';
    return { dialog: null, input: draft ? 'draft' : 'empty', draft };
  }

  private get command(): readonly string[] | null {
    const job = this.job();
    return job && !isShell(job) ? job : null;
  }

  private get cursorLine(): Line | undefined {
    return this.lines[this.screen.cursor.y];
  }

  /** The cursor's line up to the cursor, without what the user has typed there. */
  private get beforeTyping(): string {
    const { x, y } = this.screen.cursor;
    const { typed } = this.signals.keys;
    const { cols } = this.screen;
    const rows = this.lines.slice(Math.max(0, y - Math.ceil(typed.length / cols)), y);
    const text =
      rows.map((line) => line.columns(0).padEnd(cols)).join('') + (this.cursorLine?.columns(0, x).padEnd(x) ?? '');
    // The echo may lag behind the keys.
    for (let length = Math.min(typed.length, text.length); length > 0; length--) {
      if (text.endsWith(typed.slice(0, length))) return text.slice(0, -length);
    }
    return text;
  }

  private findDialog(): Dialog | undefined {
    const { lines, screen } = this;
    const { cursor } = screen;
    const page = { lines, width: screen.cols, cursor };
    const choices = () => (this.command && !cursor.visible ? choiceDialog(page, NO_MEMORY) : undefined);
    if (screen.alternate) {
      // An editor or a pager shows text that is not its own, so words alone make no dialog there.
      const found = choices();
      const isOwn = found?.choices?.options.some(({ selected }) => selected) || found?.choices?.shape === 'keys';
      return found && isOwn ? describeDialog(found, undefined) : undefined;
    }
    const ofCommand = () =>
      cursor.visible ? (openQuestion(page) ?? questionAbove(page) ?? this.menuAtPrompt(page)) : choices();
    const dialogMatch = lineQuestion(page) ?? (this.command ? ofCommand() : undefined);
    const typedByUser = this.signals.keys.typed.length > 'yes'.length && SHELL_PROMPT.test(this.beforeTyping);
    return dialogMatch && !typedByUser ? describeDialog(dialogMatch, undefined) : undefined;
  }

  /** Finds choices that are answered on the line below them, or that the cursor rests among. */
  private menuAtPrompt(page: Page): DialogMatch | undefined {
    const found = choiceDialog(page, NO_MEMORY);
    if (!found?.choices) return undefined;
    const { options, styled } = found.choices;
    const isAsked = found.method === 'line' && page.cursor.x > 0 && !NESTED_PROMPT.test(this.beforeTyping);
    const isMarked = options.some(({ selected }) => selected) && this.signals.pasteMode !== 'on';
    return isAsked || (asksConsent(options) && (styled || isMarked || found.method === 'line')) ? found : undefined;
  }

  /** Whether a command shows an input box of the kind that agents have, and that shells and interpreters do not. */
  get showsChatInput(): boolean {
    const { screen, signals } = this;
    const takesPastes = signals.pasteMode === 'on';
    // A program that only prints is not worth reading.
    if (!this.command || (screen.cursor.visible && screen.cursor.x === 0 && !takesPastes)) return false;
    const prompt = findPrompt(pageOf(screen), { rules: [] }, { ...NO_MEMORY, takesPastes });
    if (!prompt || prompt.draft || prompt.doubt) return false;
    return prompt.framed || prompt.hasPlaceholder || (!screen.alternate && !NESTED_PROMPT.test(this.beforeTyping));
  }

  /** Whether the shell itself is busy. A builtin, a function or `$(…)` has no job in the process table. */
  private shellIsBusy(moment: Moment): boolean {
    const { pasteMode, keys, motion } = this.signals;
    if (this.command || pasteMode !== 'off') return false;
    const working = this.current.state === 'working';
    // Text before the cursor is either unfinished output, or the prompt of a shell that asks for no bracketed pastes.
    if (this.screen.cursor.x > 0)
      return working && !SHELL_PROMPT.test(this.beforeTyping) && moment.within(LINE_UNDER_WAY_MS, motion.textAt);
    return working || !moment.within(QUICK_COMMAND_MS, keys.enterAt);
  }

  private judge(moment: Moment): Verdict {
    const { motion, reports } = this.signals;
    const { command, dialog, current } = this;
    const still = () => !moment.within(QUESTION_STILL_MS, motion.textAt);
    if (dialog && (current.state === 'waiting' || still()))
      return verdict('waiting', `it shows ${dialog.kind}`, dialog.question);
    const report = reports.current;
    if (report?.state === 'blocked') return verdict('waiting', 'it reports that it is blocked', report.message);
    if (report) return verdict(report.state, `it reports that it is ${report.state}`);
    if (this.shellIsBusy(moment)) return verdict('working', 'the shell is running a command');
    if (!command) return verdict('idle', 'the shell is at its prompt');
    const name = visibleText(programName(command)) || 'a command';
    if (this.screen.alternate) {
      const moving = motion.sustained(FULL_SCREEN_RUN_MS) && moment.within(FULL_SCREEN_QUIET_MS, motion.run.to);
      return moving ? verdict('working', `${name} keeps changing the screen`) : verdict('idle', `${name} sits still`);
    }
    const prompting = this.screen.cursor.visible && NESTED_PROMPT.test(this.beforeTyping);
    if (prompting && (current.state === 'idle' || still())) return verdict('idle', `${name} is at a prompt`);
    return verdict('working', `${name} is running`);
  }
}
