import type { DialogChoice, OpenDialog } from '../../protocol/dialog.ts';
import { UserError } from '../../store/errors.ts';
import type { Handler } from '../handler.ts';
import { styled, type Text } from '../output.ts';

function choiceIn(word: string): DialogChoice | undefined {
  const lower = word.toLowerCase();
  if (lower === 'yes' || lower === 'no') return lower;
  return /^\d{1,3}$/.test(word) ? Number(word) : undefined;
}

function dialogLines(pane: string, { id, question, text, options, yes, blind }: OpenDialog): Text[] {
  const choices = [...(yes === null ? [] : ['yes']), 'no', ...(options.length > 0 && !blind ? ['NUMBER'] : [])];
  const warning = `Not all that it asks about can be read, so canopy offers no Yes. "canopy focus ${pane}" goes to the pane.`;
  return [
    ...(text.length > 0 ? text : [question]),
    '',
    ...options.map(({ number, label }) => `  ${number}. ${label}`),
    ...(options.length > 0 ? [''] : []),
    ...(blind ? [[styled(warning, 'yellow')]] : []),
    `To answer: canopy answer ${pane} ${choices.join('|')} --id ${id}`,
  ];
}

export const answer: Handler<'answer'> = async ({ target: pane, args: [word], options: { id }, request, misuse }) => {
  if (word === undefined) {
    if (id !== undefined) misuse('--id goes with a choice: a number, "yes" or "no"');
    const dialog = await request('dialog.read', { pane });
    if (!dialog) throw new UserError(`${pane} shows no dialog. "canopy explain ${pane}" says what it is doing.`);
    return { json: dialog, lines: dialogLines(pane, dialog) };
  }
  const choice = choiceIn(word);
  if (choice === undefined) return misuse('the choice is the number of an option, "yes" or "no"');
  if (id === undefined) return misuse(`a choice needs --id. "canopy answer ${pane}" shows the dialog and its id`);
  const answered = await request('dialog.answer', { pane, id, choice });
  return { json: answered, lines: [`Answered ${pane}: ${answered.chosen}`] };
};
