// Ways in which an agent without rules may ask for approval. None of these screens is a recording.
import { describe, expect, test } from 'vitest';
import { Pane, restingAgent, spinner } from './pane.js';

const styled = (code) => (text) => `\x1b[${code}m${text}\x1b[m`;
const [bold, dim, inverse, cyan] = [1, 2, 7, 36].map(styled);
const RULE = '─'.repeat(80);
const framed = (...rows) => [`╭${RULE.slice(20)}╮`, ...rows.map((row) => `│ ${row}\x1b[62G│`), `╰${RULE.slice(20)}╯`];
const labelOf = ({ options }, number) => options.find((option) => option.number === number)?.label;
const answersOf = ({ monitor: { dialog } }) => [labelOf(dialog, dialog.yes), labelOf(dialog, dialog.no)];

/** Shows these rows in place of the input box, under a spinner and a counter. */
function asking(rows) {
  const pane = restingAgent().submit('go').wait(200);
  return pane.animate(3000, (step) => pane.draw('❯ go', '', `${spinner(step)} Running ${step}s`, ...rows, 'model'));
}

describe('in place of an input box', () => {
  test.each([
    ['colour alone', [cyan('Allow'), 'Always allow', 'Deny']],
    ['bold type alone', [bold('Allow'), dim('Always allow'), dim('Deny')]],
    ['a coloured button', [`${cyan('[ Allow ]')}  [ Always ]  [ Deny ]`]],
    ['blank rows between options', ['❯ Allow', '', '  Always allow', '', '  Deny']],
    ['descriptions', ['❯ Allow', dim('  Run it now'), '  Deny', dim('  No harm done')]],
    ['a pointer and a radio button', ['▸● Allow', ' ○ Deny']],
    ['bare numbers', ['❯ 1 Allow', '  2 Deny']],
    ['numbers in one row', ['[1] Allow  [2] Always  [3] Deny']],
    ['keys after their labels', ['Allow (a)   Always (s)   Deny (d)']],
    ['keys in words', ['Press y to Allow, n to Deny']],
  ])('options with %s can be answered', (_, rows) => {
    const pane = asking(framed('Run this command?', 'rm -r x', '', ...rows));
    expect([pane.state, pane.monitor.dialog.subject]).toEqual(['waiting', 'rm -r x']);
    expect(answersOf(pane)).toEqual(['Allow', 'Deny']);
  });

  test.each(['0)', '0.'])('a row of the command that starts with "%s" is no option', (start) => {
    const [dashes, command] = ['╌'.repeat(80), ['echo "done (1,', `${start} two" && rm -rf src`]];
    const question = [' Do you want to proceed?', ' ❯ 1. Yes', '   2. No'];
    const { dialog } = asking([
      RULE,
      ' Bash command',
      dashes,
      ...command.map((row) => ` ${row}`),
      dashes,
      ...question,
    ]).monitor;
    expect([dialog.subject, ...dialog.options.map(({ label }) => label)]).toEqual([command.join('\n'), 'Yes', 'No']);
  });

  test.each([
    [
      'a box in ASCII',
      ['+----------+', '| Run it?  |', '| $ rm x   |', '| > Yes    |', '|   No     |', '+----------+'],
    ],
    [
      'buttons with frames',
      ['Run this command?', 'rm x', '╭─────╮ ╭────╮', `│ ${inverse('Yes')} │ │ No │`, '╰─────╯ ╰────╯'],
    ],
    ['a question that lines up with them', ['$ rm x', '? Run it? (Use arrow keys)', '❯ Yes', '  No']],
    ['an announced command', framed('It wants to run a command:', '', 'rm x', '', '→ [1] Yes', '  [2] No')],
  ])('the subject is found with %s', (_, rows) => {
    const pane = asking(rows);
    expect([pane.monitor.dialog.subject, ...answersOf(pane)]).toEqual(['rm x', 'Yes', 'No']);
  });

  test.each([
    [['Ja, immer', 'Ja', 'Nein'], 'Ja', 'Nein'],
    [['是，总是允许', '是，允许一次', '否，建议更改 (esc)'], '是，允许一次', '否，建议更改 (esc)'],
    [['Oui, et ne plus demander', 'Non'], undefined, 'Non'],
    [['Sí', 'No volver a preguntar', 'No'], 'Sí', 'No'],
    [['Java', 'Simple', 'None'], undefined, undefined],
  ])('of %j, yes is %j and no is %j', (labels, yes, no) => {
    const options = labels.map((label, index) => `${index ? ' ' : '❯'} ${index + 1}. ${label}`);
    expect(answersOf(asking(framed('$ rm x', '', ...options)))).toEqual([yes, no]);
  });

  test('spaced options in any words are read if keys for choosing follow them', () => {
    const { dialog } = asking(['Which currency?', '', '❯ Euro', '', '  Dollar', '', 'Enter to select']).monitor;
    expect(dialog).toMatchObject({ blind: false, options: [{ label: 'Euro' }, { label: 'Dollar' }] });
  });

  test('a framed question waits whatever its choices look like, and gets no Yes', () => {
    const pane = asking(framed('Shall I wipe the disk?', '', '✔ ✘'));
    expect([pane.states.at(-2), pane.state, pane.monitor.dialog.yes]).toEqual(['working', 'waiting', null]);
  });

  test('a question in a framed answer that is still growing does not wait', () => {
    const pane = restingAgent().submit('go').wait(200);
    pane.animate(4000, (step) => pane.draw(...framed('Why does it fail?', 'a'.repeat(step + 1))));
    expect(pane.states).toEqual(['starting', 'idle', 'working']);
  });

  test.each([
    ['nothing', framed('❯ Yes', '  No')],
    ['only part of a command', framed('Run this command?', 'Not in allowlist: rm', '❯ Yes', '  No')],
  ])('options under %s get no Yes', (_, rows) => {
    expect(asking(rows).monitor.dialog).toMatchObject({ blind: true, yes: null });
  });

  test('a command goes on at the margin if only its first row is set in', () => {
    const pane = asking([RULE, ' Dangerous command:', '', '   ls', ' rm -r x', '', ' Allow?', '', ' → Yes', '   No']);
    expect(pane.monitor.dialog.subject).toBe('ls\nrm -r x');
  });

  test('the bars of a pipeline stay in its command', () => {
    const pane = asking([RULE, 'Run this command?', '', '  cat x \\', '  | sh |', '  wc', '', '❯ Yes', '  No']);
    expect(pane.monitor.dialog.subject).toBe('cat x \\\n| sh |\nwc');
  });
});

describe('from an agent that prints line by line', () => {
  const printing = (text) =>
    new Pane().print('> ').wait(3000).send('go').print('go').wait(100).send('\r').print(`\n${text}`).wait(3000);

  test.each([
    ["Run shell command? (Y)es/(N)o/(D)on't ask again [Yes]: ", 'y', 'n'],
    ['Befehl ausführen? [j/N] ', 'j', 'n'],
    ['Approve? (yes/no/always): ', 'yes', 'no'],
    ['Action (approve, reject, edit): ', 'approve', 'reject'],
    ['  Run this code? (y/n)\n\n  ', 'y', 'n'],
    ["Allow this action? Use 't' to trust (always allow) this tool for the session. [y/n/t]:\n\n> ", 'y', 'n'],
  ])('%j waits, and is answered by %j or %j', (question, ...keys) => {
    const pane = printing(`$ rm x\n\n${question}`);
    const { yes, no, subject } = pane.monitor.dialog;
    const { options } = pane.monitor.asking().shown;
    expect([pane.state, pane.look().input, subject]).toEqual(['waiting', 'absent', 'rm x']);
    expect([yes, no].map((number) => options[number - 1].key)).toEqual(keys);
  });

  test('a question that has been answered is over when the prompt is back', () => {
    const pane = printing('Allow? [y/n]:\n\n> ').send('y').print('y').wait(100).send('\r').print('\nDone.\n\n> ');
    expect([pane.wait(3000).state, pane.look().input]).toEqual(['idle', 'empty']);
  });

  test('a plain command waits too at a prompt below its question', () => {
    const pane = new Pane('command').foreground('chat').print('Allow? [y/n/t]:\n\n> ').wait(1000);
    expect([pane.state, ...answersOf(pane)]).toEqual(['waiting', 'Yes', 'No']);
  });

  test('a branch in a shell’s prompt is no list of answers', () => {
    expect(new Pane('shell').print('shop (fix/cart) > ').wait(3000).state).toBe('idle');
  });
});
