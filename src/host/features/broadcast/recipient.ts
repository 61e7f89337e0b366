import { log } from '../../core/log.ts';
import { textSettled } from '../../core/panes/input.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { composePrompt, queueOf } from '../prompts/index.ts';
import { dialogOf, isAtRest } from './guard.ts';
import { eraseHalfDraft, hasHalfDraft } from './half-draft.ts';
import { interrupts, type Keystroke, TypedLine } from './typed-line.ts';

/** Such a line may bring up a list of completions, which can hide the prompt. */
const COMPLETES = /^\/|(?:^|\s)@/;
const BARE_ANSWER = /^\s*(\S|yes|no)\s*$/i;

/**
 * One agent's share of one line that is typed to several. It gets the whole line live, or else misses the rest of it.
 */
export class Recipient {
  missed = false;
  /** Whether it showed a dialog when the line began, or something unknown that may be one. */
  readonly hadDialog: boolean;
  private readonly taken = new TypedLine();
  private readonly hadDraft: boolean;

  constructor(readonly pane: Pane) {
    const look = pane.monitor?.look();
    this.hadDraft = look?.input === 'draft';
    this.hadDialog = Boolean(look?.dialog) || (look?.input === 'absent' && pane.state === 'idle');
  }

  /** Types any key but Enter. Returns whether the agent got it. */
  type(key: Keystroke): boolean {
    const { pane } = this;
    if (interrupts(key)) {
      if (dialogOf(pane)) return false;
      pane.input.send(key.input);
      return true;
    }
    if (this.missed || this.isBusy || !this.mayTake(key)) return this.miss();
    this.typeUnguarded(key);
    return true;
  }

  /** Types a key without any check. Use it only for the pane that the user is looking at. */
  typeUnguarded(key: Keystroke): void {
    this.taken.add(key);
    this.pane.input.send(key.input);
  }

  /** Presses Enter when the agent will take it as Enter, if it is still idle then. Resolves to whether it did. */
  async submit(enter: Keystroke): Promise<boolean> {
    const { pane } = this;
    if (this.missed || this.isBusy || !this.mayTake(enter)) return this.miss();
    const { monitor } = pane;
    return pane.input.held.runExclusive(async () => {
      await Promise.all([textSettled(pane, (draft) => this.taken.endsIn(draft)), pane.input.beforeTurn()]);
      if (pane.monitor !== monitor || !this.mayTake(enter)) return this.miss();
      pane.input.sendNow(enter.input);
      return true;
    });
  }

  /** Holds the agent out of the rest of the line, and takes back what it has of it. */
  miss(): false {
    const { pane, taken } = this;
    if (!this.missed && (taken.text || !taken.certain)) eraseHalfDraft(pane, taken, this.hadDraft).catch(log);
    this.missed = true;
    return false;
  }

  /**
   * Queues the line that it missed, and resolves to whether there was anything to queue. Throws if the queue is full.
   */
  async queue(text: string): Promise<boolean> {
    const { pane } = this;
    // A lone "y" was meant for the dialog, and as a later prompt it would answer some other question.
    if (!text.trim() || !pane.pty || (this.hadDialog && BARE_ANSWER.test(text))) return false;
    const queue = queueOf(pane.project);
    queue.mustHaveRoom(pane);
    await queue.add(pane, await composePrompt(pane, text, []), true);
    return true;
  }

  /** Whether something that was typed or sent earlier has yet to be dealt with. */
  private get isBusy(): boolean {
    const { pane } = this;
    return pane.input.held.isLocked() || hasHalfDraft(pane) || queueOf(pane.project).isAboutToPrompt(pane);
  }

  private mayTake({ kind, text }: Keystroke): boolean {
    const { pane } = this;
    if (!isAtRest(pane)) return false;
    // Whatever else hides the prompt may be a dialog that one letter approves.
    if (pane.monitor?.look().input === 'absent')
      return COMPLETES.test(this.taken.text) && ['text', 'backspace', 'move'].includes(kind);
    // Unbracketed, the lines after the first would go to whatever that one brings up.
    return kind !== 'paste' || pane.emulator.modes.bracketedPaste || !/[\r\n]/.test(text);
  }
}
