import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../store/errors.ts';
import { stateFor } from '../../core/feature-state.ts';
import { log } from '../../core/log.ts';
import { textSettled } from '../../core/panes/input.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { nextEvidence, until } from '../../core/panes/until.ts';
import { composePrompt, queueOf } from '../prompts/index.ts';
import { dialogOf, isAtRest, isIdleAtPrompt } from './guard.ts';
import { interrupts, type Keystroke, TypedLine, withoutSpaces } from './typed-line.ts';

const LOOK_AGAIN_MS = 500;
const ECHO_MS = { least: 200, most: 2000 };
/** A box may show only the end of its text, so one round of deleting may not empty it. */
const MAX_ROUNDS = 3;
/** The most keys that are pressed to delete a draft. An agent that shows a long paste as one token needs only one. */
const MAX_DELETIONS = 2000;
/** Focus, the mouse, Esc and Ctrl+C add nothing to a draft. */
const ADDS_NOTHING = /^(\x1b\[([IO]|<.*|M.*|27(;1)?u|99;5u|27;5;99~)|\x1b|\x03)$/s;

export type Queueing = { queued?: true; problem?: string };

const erasureOf = stateFor((_: Pane) => ({ pending: false }));

function press(pane: Pane, key: string, times: number): void {
  for (let left = Math.min(times, MAX_DELETIONS); left > 0; left--) pane.input.sendNow({ type: 'key', key, mods: 0 });
}

/**
 * Takes the start of a line back out of the input box of an agent that missed the rest.
 * Waits until the agent is idle at its prompt, since no key is safe before. `afterOwnText` says that the box held a draft
 * before this line, which must stay. So must a draft that the user has since typed into.
 */
async function eraseHalfDraft(pane: Pane, line: TypedLine, afterOwnText: boolean): Promise<void> {
  const { monitor, agent } = pane;
  if (!monitor) return;
  let edited = false;
  const noteKey = (keys: string) => {
    edited ||= !ADDS_NOTHING.test(keys) && !dialogOf(pane);
  };
  const wanted = () => !edited && pane.monitor === monitor && pane.agent?.name === agent?.name;
  const length = [...line.text].length;
  pane.on('input', noteKey);
  erasureOf(pane).pending = true;
  try {
    await delay(ECHO_MS.least);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      while (wanted() && (pane.input.held.isLocked() || !isIdleAtPrompt(pane))) await nextEvidence(pane, LOOK_AGAIN_MS);
      const { draft } = monitor.look();
      if (!wanted() || !draft) return;
      if (afterOwnText) {
        if (line.certain && withoutSpaces(draft).endsWith(withoutSpaces(line.text))) press(pane, 'Backspace', length);
        return;
      }
      pane.off('input', noteKey);
      if (!line.certain) press(pane, 'Delete', Math.max(length, draft.length));
      press(pane, 'Backspace', Math.max(length, draft.length));
      pane.on('input', noteKey);
      await until(pane, () => !monitor.look().draft, { timeoutMs: ECHO_MS.most });
    }
  } finally {
    pane.off('input', noteKey);
    erasureOf(pane).pending = false;
  }
}

/** Such a line may bring up a list of completions, which can hide the prompt. */
const COMPLETES = /^\/|(?:^|\s)@/;
const BARE_ANSWER = /^\s*(\S|yes|no)\s*$/i;

/** An agent that a line is broadcast to. It gets every key live, or else misses the rest of the line. */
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

  /** Queues the line that the agent missed, if there is anything to queue. A full queue is reported as a problem. */
  async queue(text: string): Promise<Queueing> {
    const { pane } = this;
    // A lone "y" was meant for the dialog, and as a later prompt it would answer some other question.
    if (!text.trim() || !pane.pty || (this.hadDialog && BARE_ANSWER.test(text))) return {};
    try {
      const queue = queueOf(pane.project);
      queue.mustHaveRoom(pane);
      await queue.add(pane, await composePrompt(pane, text, []), true);
      return { queued: true };
    } catch (error) {
      return { problem: messageOf(error) };
    }
  }

  /** Whether something that was typed or sent earlier has yet to be dealt with. */
  private get isBusy(): boolean {
    const { pane } = this;
    return pane.input.held.isLocked() || erasureOf(pane).pending || queueOf(pane.project).isAboutToPrompt(pane);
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
