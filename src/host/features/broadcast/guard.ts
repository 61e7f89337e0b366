// Decides which raw keys a pane may get when its user is looking at another pane, or at none.
import { YES_OR_NO } from '../../../detect/screen/wording.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { isStarting } from '../prompts/index.ts';
import type { Keystroke } from './typed-line.ts';

/** An answered dialog may stay on screen while the agent is already asking its next question. */
const ANSWER_LINGERS_MS = 3000;
/** How long an agent may still look idle after Enter has set it going, by what its input box shows. */
const AFTER_ENTER_MS = { empty: 600, draft: 8000 };

/** The dialog that a key last answered in a pane, and when. */
const lastAnswerOf = stateFor((_: Pane) => ({ text: '', at: -Infinity }));

export const dialogOf = (pane: Pane | undefined) => pane?.monitor?.look().dialog;

/** Call before a key goes to a pane that shows a dialog. */
export function noteAnswer(pane: Pane, { kind }: Keystroke): void {
  const text = dialogOf(pane)?.text ?? '';
  const readsALine = pane.emulator.screen().cursor.visible && YES_OR_NO.test(text);
  if (kind === 'move' || (readsALine && (kind === 'text' || kind === 'backspace'))) return;
  Object.assign(lastAnswerOf(pane), { text, at: performance.now() });
}

/** Whether it shows a dialog that the user cannot be taken to be answering. */
export function asksSomethingElse(pane: Pane, focused: Pane | undefined): boolean {
  const dialog = (pane.agent ?? focused?.agent) && dialogOf(pane);
  if (!dialog) return false;
  const shown = dialogOf(focused);
  return dialog.cutOff || shown?.cutOff !== false || dialog.text !== shown.text;
}

/** Whether it shows the very dialog that the focused pane does, and no key can have answered that yet. */
export function asksTheSame(pane: Pane, focused: Pane): boolean {
  const dialog = dialogOf(pane);
  if (!dialog || asksSomethingElse(pane, focused)) return false;
  const answer = lastAnswerOf(pane);
  return answer.text !== dialog.text || performance.now() - answer.at >= ANSWER_LINGERS_MS;
}

/** Whether an agent is between turns. During one no key is safe, since a dialog takes keys before it is drawn. */
export function isAtRest(pane: Pane): boolean {
  if (!pane.monitor || !pane.agent || isStarting(pane)) return false;
  const { state, dialog, input, msSince } = pane.monitor.explain();
  if (state !== 'idle' || dialog) return false;
  const { enter, key } = msSince;
  if (enter === null) return true;
  const unread = input === 'draft' && (key === null || key >= enter);
  return enter >= AFTER_ENTER_MS[unread ? 'draft' : 'empty'];
}

export const isIdleAtPrompt = (pane: Pane): boolean => isAtRest(pane) && pane.monitor?.look().input !== 'absent';
