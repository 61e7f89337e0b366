// Presses the keys for the user's choice. Each key follows a look at the screen, with nothing awaited in between.
import type { Asking } from '../../../detect/asking.ts';
import { Line } from '../../../detect/screen/line.ts';
import type { Dialog } from '../../../detect/screen/question.ts';
import type { Answered, DialogChoice, OpenDialog } from '../../../protocol/dialog.ts';
import { UserError } from '../../../store/errors.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { steadyAsking, watch, withWholeDialog } from './enlarge.ts';

/** How long a dialog may stay on screen after its answer. */
const UPTAKE_MS = 8000;
/** A program that takes single keys has reacted by then. One that still shows the key is reading a line. */
const LINE_ECHO_MS = 400;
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

/** Returns the index of the chosen option, or undefined for a refusal that has no option. */
function indexOf({ name }: Pane, { options, yes, no, blind }: OpenDialog, choice: DialogChoice): number | undefined {
  if (choice === 'no') return no === null ? undefined : no - 1;
  const number = choice === 'yes' ? yes : choice;
  if (number !== null && options.some((option) => option.number === number)) return number - 1;
  if (blind)
    throw new UserError(`Not all that ${name} asks about can be read, so only "no" is taken. Answer it in the pane.`);
  const lacking = choice === 'yes' ? 'no option that approves just this once' : `no option ${choice}`;
  throw new UserError(`The dialog in ${name} has ${lacking}. "canopy answer ${name}" lists its options.`);
}

const selection = (dialog: Dialog | undefined) => dialog?.options.findIndex(({ selected }) => selected) ?? -1;

/** Moves the selection one step at a time, and presses Enter only once the screen shows it on the option. */
async function select(pane: Pane, id: string, index: number): Promise<void> {
  for (;;) {
    const { shown } = stillOpen(pane, id);
    const at = selection(shown);
    if (at === index) return press(pane, 'Enter');
    const [back, forward] = shown.method === 'row' ? ['Left', 'Right'] : ['Up', 'Down'];
    const next = at + Math.sign(index - at);
    if (at >= 0) press(pane, index < at ? back : forward);
    if (at < 0 || !(await watch(() => selection(pane.monitor?.asking()?.shown) === next)))
      throw new UserError(
        `The selection in ${pane.name} cannot be followed, so nothing was chosen. Answer it in the pane.`,
      );
  }
}

/** Types a key at a question, and then Enter if the program has only echoed it. */
async function typeLine(pane: Pane, key: string): Promise<void> {
  const beforeCursor = () => {
    const { cursor, rows } = pane.emulator.screen();
    const row = rows[cursor.y];
    return (row ? Line.of(row).columns(0, cursor.x) : '').padEnd(cursor.x);
  };
  const question = beforeCursor();
  for (const character of key) press(pane, character);
  const isEchoed = () => beforeCursor() === question + key;
  if ((await watch(isEchoed, LINE_ECHO_MS * 4)) && !(await watch(() => !isEchoed(), LINE_ECHO_MS)))
    press(pane, 'Enter');
}

/** Presses the keys, and returns the label of what was chosen. */
async function choose(pane: Pane, id: string, choice: DialogChoice): Promise<string> {
  const { dialog, shown, offered } = stillOpen(pane, id);
  const index = indexOf(pane, offered, choice);
  const option = index === undefined ? undefined : dialog.options[index];
  if (pane.monitor?.explain().dialogOverDraft)
    throw new UserError(`${pane.name} has a draft in its input box, which would get the keys. Answer it in the pane.`);
  if (index === undefined || !option || (choice === 'no' && NAMES_ESCAPE.test(option.label))) {
    if (shown.method === 'line')
      throw new UserError(`${pane.name} asks for text. "canopy type ${pane.name}" types it.`);
    press(pane, 'Escape');
  } else if (shown.options.length !== dialog.options.length || (shown.blind && !dialog.blind)) {
    throw new UserError(`${pane.name} does not show the whole dialog now, so it was not answered. Try again.`);
  } else if (shown.method === 'line' && option.key) await typeLine(pane, option.key);
  else if (shown.method === 'key' && option.key) press(pane, option.key);
  else await select(pane, id, index);
  return option?.label ?? 'Esc';
}

export async function answer(pane: Pane, id: string, choice: DialogChoice): Promise<Answered> {
  pane.mustBeRunning();
  await steadyAsking(pane);
  const { offered, shown } = stillOpen(pane, id);
  indexOf(pane, offered, choice);
  return withWholeDialog(pane, shown.cutOff && !offered.blind, async () => {
    const chosen = await choose(pane, id, choice);
    const stays = () => pane.monitor?.look().dialog?.text;
    const [text, before] = [stays(), pane.emulator.screen()];
    const gone = () => stays() !== text || !text;
    if (!(await watch(gone, UPTAKE_MS)) && pane.emulator.screen() === before)
      throw new UserError(`${pane.name} got the keys for "${chosen}", but has not reacted. Look at the pane.`);
    return { ...offered, chosen };
  });
}
