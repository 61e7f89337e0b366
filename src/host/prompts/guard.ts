// Which raw keys an agent may get when its user is looking at another pane, or at none.
import { YES_OR_NO } from '../../detect/screen/wording.ts';
import type { Pane } from '../panes/pane.ts';

/** `lines` is text with line breaks; `move` is an arrow or Tab; `interrupt` is Esc or Ctrl+C. */
export type Keystroke = 'text' | 'lines' | 'enter' | 'move' | 'interrupt';

/** An answered dialog may stay on screen while the agent is already asking its next question. */
const ANSWER_LINGERS_MS = 3000;

const answers = new WeakMap<Pane, { text: string; at: number }>();

const dialogOf = (pane: Pane | undefined) => pane?.monitor?.look().dialog;

/** Call before a key goes to a pane that shows a dialog. */
export function noteAnswer(pane: Pane, stroke: Keystroke): void {
  const text = dialogOf(pane)?.text ?? '';
  const readsALine = pane.emulator.screen().cursor.visible && YES_OR_NO.test(text);
  if (stroke === 'move' || (stroke === 'text' && readsALine)) return;
  answers.set(pane, { text, at: performance.now() });
}

/** Whether it shows a dialog that the user cannot be taken to be answering. */
export function asksSomethingElse(pane: Pane, focused: Pane | undefined): boolean {
  const dialog = (pane.agent ?? focused?.agent) && dialogOf(pane);
  if (!dialog) return false;
  const shown = dialogOf(focused);
  return dialog.cutOff || shown?.cutOff !== false || dialog.text !== shown.text;
}

function mayBeStale(pane: Pane): boolean {
  const answer = answers.get(pane);
  return (
    answer !== undefined && answer.text === dialogOf(pane)?.text && performance.now() - answer.at < ANSWER_LINGERS_MS
  );
}

/** `midLine`: it has taken the start of this line at its input prompt. */
export function mayTake(
  pane: Pane,
  stroke: Keystroke,
  { focused, midLine }: { focused?: Pane; midLine: boolean },
): boolean {
  const { agent, monitor } = pane;
  // Words meant for agents are no answer to a command's question either, and that command may be an unknown agent.
  if (!agent || !monitor) return !asksSomethingElse(pane, focused);
  const { dialog, input } = monitor.look();
  const resting = monitor.verdict.state === 'idle';
  if (dialog) return stroke !== 'lines' && !asksSomethingElse(pane, focused) && !mayBeStale(pane);
  if (stroke === 'interrupt') return true;
  // Whatever hides the prompt may be a dialog that one letter approves. Only a list of completions is known not to be.
  if (input === 'absent') return resting && midLine && (stroke === 'text' || stroke === 'move');
  // Unbracketed, the lines after the first would go to whatever that one brings up.
  if (stroke === 'lines') return pane.emulator.modes.bracketedPaste;
  // With nothing to submit, all that Enter could do in mid-turn is meet a dialog on its way up.
  return stroke !== 'enter' || resting || midLine || input === 'draft';
}
