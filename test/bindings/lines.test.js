import { expect, test } from 'vitest';
import { problemIn } from '../../src/commands/check-keys.ts';
import { readLine, withFocus } from '../../src/commands/line.ts';
import { lineOf } from '../../src/store/settings-text.ts';

const expanding = (line) =>
  readLine(line).flatMap(({ words }) => words.filter(({ expands }) => expands).map(({ text }) => text));

test('a variable is put in only as a word of its own, and never as the script of a shell', () => {
  expect(expanding(`popup -- vim $A "$B/x.md" ~/notes '$C' \\$D "say $E" a$F`)).toEqual(['$A', '$B/x.md', '~/notes']);
  expect(expanding(`popup -- vim "$A/my notes.md" ~/Документы $B'/a+b'`)).toHaveLength(3);
  expect(expanding('popup -- bash -lc -- $CANOPY_WORKTREE/run sh $CANOPY_PANE_NAME')).toEqual(['$CANOPY_PANE_NAME']);
});

test('a line is an action or commands, and a pane that is left out is the focused one', () => {
  const wordsOf = ({ command, words }) =>
    withFocus(
      command,
      words.map(({ text }) => text),
      { pane: '%7', names: ['home'] },
    ).join(' ');
  const [action, ...commands] = readLine(`zoom ; canopy diff --scope turn ; rename 'a ; b' ; rename x y ; keys C-c`);
  expect(action.action.name).toBe('zoom');
  expect(commands.map(wordsOf)).toEqual(['diff %7 --scope turn', 'rename %7 a ; b', 'rename x y', 'keys %7 C-c']);
  const longer = readLine('keys Up Enter; keys home C-c; send "run it"; send "a, b"; pr create --draft; pr status');
  expect(longer.map(wordsOf)).toEqual([
    'keys %7 Up Enter',
    'keys home C-c',
    'send %7 run it',
    'send a, b',
    'pr create %7 --draft',
    'pr status',
  ]);
});

test.each([
  ['popop -- lazygit', 'Did you mean "popup"?'],
  ['split-window -v', 'Did you mean "split-down"?'],
  ['send-keys C-c', 'Did you mean "keys"?'],
  ['focus --lefft', 'Did you mean --left?'],
  ['layout tild', 'Did you mean "tiled"?'],
  ['lazygit', 'popup -- lazygit'],
  ['popup -- git log | less', 'No shell reads this line'],
  ["popup -- sh -c 'oops", 'A quote is not closed'],
  ['next-tab 2', 'takes no arguments'],
])('a wrong line is explained: %s', async (line, advice) => {
  expect(await problemIn(line)).toContain(advice);
});

test('a setting whose key is punctuation is found on its line', () => {
  const text = `[bind]\n"=" = "a"\n'#' = "b"\n"C-\\\\" = "c"\n"." = "d"\n[bind_root]\n"." = "e"`;
  expect(['=', '#', 'C-\\', '.'].map((key) => lineOf(text, ['bind', key]))).toEqual([2, 3, 4, 5]);
  expect(lineOf(text, ['bind_root', '.'])).toBe(7);
});
