// Presses the keys for the user's choice. Each key follows a look at the screen, with nothing awaited in between.
import type { Asking } from '../../../detect/asking.ts';
import { Line } from '../../../detect/screen/line.ts';
import { type Option, refuses } from '../../../detect/screen/options.ts';
import type { Dialog } from '../../../detect/screen/question.ts';
import type { Answered, DialogChoice, OpenDialog } from '../../../protocol/dialog.ts';
import { UserError } from '../../../store/errors.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { steadyAsking, watch, withWholeDialog } from './enlarge.ts';

/** How long a dialog may stay on screen after its answer. */
const UPTAKE_MS = 8000;
/** A program that takes single keys has reacted by then. One that still shows the key is reading a line. */
const LINE_ECHO_MS = 400;
const STEP_MS = 2000;
const BEGUN_ANSWER = /([?:>›»#？：]|(?<![[(]\w)[\])]) *[\p{L}\p{N}]+ *$/u;
const NAMES_ESCAPE = /\(esc\b/i;

const press = (pane: Pane, key: string) => pane.input.sendNow({ type: 'key', key, mods: 0 });

/** Returns the dialog with this id as it is at this instant, or refuses. */
function stillOpen(pane: Pane, id: string): Asking & { offered: OpenDialog } {
  const asking = pane.monitor?.asking();
  const offered = pane.dialog;
  if (asking && offered?.id === id && !pane.input.held.isLocked()) return { ...asking, offered };
  const now = offered ? `It shows another, which "canopy answer ${pane.name}" prints.` : 'It shows none now.';
  throw new UserError(`That dialog is not open in ${pane.name} any more, so it was not answered. ${now}`);
}

/** Returns the number of the chosen option, or null for a refusal that has no option. */
function numberOf({ name }: Pane, { options, yes, no, blind }: OpenDialog, choice: DialogChoice): number | null {
  if (choice === 'no') return no;
  const number = choice === 'yes' ? yes : choice;
  if (options.some((option) => option.number === number)) return number;
  if (blind)
    throw new UserError(`Not all that ${name} asks about can be read, so only "no" is taken. Answer it in the pane.`);
  const lacking = choice === 'yes' ? 'no option that approves just this once' : `no option ${choice}`;
  throw new UserError(`The dialog in ${name} has ${lacking}. "canopy answer ${name}" lists its options.`);
}

const selection = (dialog: Dialog | undefined) => dialog?.options.find(({ selected }) => selected)?.number;

/** Moves the selection to the next option in one direction, and returns whether it was seen there. */
async function step(pane: Pane, id: string, direction: number): Promise<boolean> {
  const { shown } = stillOpen(pane, id);
  const at = selection(shown);
  if (at === undefined) return false;
  const [back, forward] = shown.method === 'row' ? ['Left', 'Right'] : ['Up', 'Down'];
  press(pane, direction < 0 ? back : forward);
  return watch(() => selection(pane.monitor?.asking()?.shown) === at + direction, STEP_MS);
}

/** Presses Enter only once the screen shows the selection on the option. */
async function select(pane: Pane, id: string, { number, key }: Option): Promise<void> {
  const { shown } = stillOpen(pane, id);
  // A colour may be the option's own, as a red No's is. It is the selection only if it moves.
  const isUnproven = shown.selectedByColour && selection(shown) === number;
  for (let moves = !isUnproven || (await step(pane, id, number > 1 ? -1 : 1)); moves; ) {
    const at = selection(stillOpen(pane, id).shown);
    if (at === number) return press(pane, 'Enter');
    moves = await step(pane, id, Math.sign(number - (at ?? 0)));
  }
  // Some menus take only their numbers.
  stillOpen(pane, id);
  if (key?.length === 1) return press(pane, key);
  throw new UserError(
    `The selection in ${pane.name} cannot be followed, so nothing was chosen. Answer it in the pane.`,
  );
}

/** Types a key at a question, and then Enter if the program has only echoed it. */
async function typeLine(pane: Pane, key: string): Promise<void> {
  const beforeCursor = () => {
    const { cursor, rows } = pane.emulator.screen();
    const row = rows[cursor.y];
    return (row ? Line.of(row).columns(0, cursor.x) : '').padEnd(cursor.x);
  };
  const question = beforeCursor();
  // After a `y` that is already there, an `n` would make a line that many programs take for yes.
  if (BEGUN_ANSWER.test(question))
    throw new UserError(`An answer has already been typed in ${pane.name}. Finish or erase it in the pane.`);
  for (const character of key) press(pane, character);
  const isEchoed = () => beforeCursor() === question + key;
  if ((await watch(isEchoed, LINE_ECHO_MS * 4)) && !(await watch(() => !isEchoed(), LINE_ECHO_MS)))
    press(pane, 'Enter');
}

/** Presses the keys, and returns the label of what was chosen. */
async function choose(pane: Pane, id: string, choice: DialogChoice): Promise<string> {
  const { dialog, shown, offered } = stillOpen(pane, id);
  const chosen = numberOf(pane, offered, choice);
  const option = dialog.options.find(({ number }) => number === chosen);
  if (pane.monitor?.explain().dialogOverDraft)
    throw new UserError(`${pane.name} has a draft in its input box, which would get the keys. Answer it in the pane.`);
  if (!option || (choice === 'no' && NAMES_ESCAPE.test(option.label))) {
    if (shown.method === 'line')
      throw new UserError(`${pane.name} asks for text. "canopy type ${pane.name}" types it.`);
    press(pane, 'Escape');
  } else if (shown.blind && !refuses(option)) {
    throw new UserError(`${pane.name} does not show the whole dialog now, so it was not answered. Try again.`);
  } else if (shown.method === 'line' && option.key) await typeLine(pane, option.key);
  else if (shown.method === 'key' && option.key) press(pane, option.key);
  else await select(pane, id, option);
  return option?.label ?? 'Esc';
}

export async function answer(pane: Pane, id: string, choice: DialogChoice): Promise<Answered> {
  pane.mustBeRunning();
  await steadyAsking(pane);
  const { offered, shown } = stillOpen(pane, id);
  numberOf(pane, offered, choice);
  return withWholeDialog(pane, shown.cutOff && !offered.blind, async () => {
    const chosen = await choose(pane, id, choice);
    const shownText = () => pane.monitor?.look().dialog?.text;
    const answered = shownText();
    const isTaken = () => answered === undefined || shownText() !== answered;
    if (!(await watch(isTaken, UPTAKE_MS)))
      throw new UserError(
        `${pane.name} got the keys for "${chosen}", but still shows that question. Look at the pane.`,
      );
    return { ...offered, chosen };
  });
}
