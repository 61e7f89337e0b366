import { expect, test } from 'vitest';
import { Pane, restingAgent } from './pane.js';

const RULE = '─'.repeat(80);
const dim = (text) => `\x1b[2m${text}\x1b[22m`;
const inverse = (text) => `\x1b[7m${text}\x1b[27m`;
const boxed = (text) => ['╭────────────────────╮', `│ ${text}\x1b[22G│`, '╰────────────────────╯', '  model'];
const atPlainPrompt = () => new Pane().print('> ').wait(1000);
const lookAt = (lines) =>
  atPlainPrompt()
    .draw(...lines)
    .look();

test.each([
  ['a plain prompt', ['Hello', '> ‸']],
  ['a named prompt', ['architect> ‸']],
  ['a placeholder', [RULE, `❯ ‸${dim('Try "fix the tests"')}`, RULE]],
  ['a grey placeholder', ['> ‸\x1b[38;5;244mAsk me\x1b[m']],
  ['a drawn caret', boxed(`> ${inverse('T')}${dim('ype here')}`)],
  ['an unfocused box', boxed(`> ${dim('Type here')}`)],
  ['a prompt below a quoted menu', ['Proceed?', '❯ 1. Yes', '  2. No', '', '> ‸']],
])('%s is empty', (_, lines) => {
  expect(lookAt(lines)).toEqual({ dialog: null, input: 'empty', draft: '' });
});

test.each([
  ['text', ['> fix it‸'], 'fix it'],
  ['text after the caret', ['> ‸fix it'], 'fix it'],
  ['text on a later line', [RULE, '❯ ‸', '  fix it', RULE], 'fix it'],
  ['a space', ['>  ‸'], ' '],
  ['a numbered list', [RULE, '❯ 1. Yes', '  2. No‸', RULE], '1. Yes\n2. No'],
  ['a wrapped line', [`> ${'a'.repeat(100)}‸`], 'a'.repeat(100)],
  ['text before a suggestion', [`> fi‸${dim('x it')}`], 'fi'],
  ['wide characters', boxed(`> 修复${inverse(' ')}`), '修复'],
])('%s is a draft', (_, lines, draft) => {
  const pane = restingAgent().send('\x1b[A');
  expect(pane.draw(...lines).look()).toEqual({ dialog: null, input: 'draft', draft });
});

test.each([
  ['a menu with the cursor on its selector', ['Proceed?', '‸> Yes', '  No']],
  ['a menu with the cursor before a label', ['Proceed?', '> ‸Yes', '  No']],
  ['a menu with the cursor after its last label', ['Proceed?', '  1. Sure', '> 2. Never‸']],
  ['a menu in unknown words', ['Fortfahren', '> ‸Ja', '  Nein']],
  ['a menu in unknown words, at its last option', ['Fortfahren?', '  Ja', '> Nein‸']],
  ['a greyed-out menu', ['Fortfahren', `> ‸${dim('Ja')}`, `  ${dim('Nein')}`]],
  ['a menu between rules', ['Proceed?', RULE, '❯ 1. Yes‸', '  2. No', RULE]],
  ['a menu between rules, without a cursor', ['Proceed?', RULE, '❯ Ja', '  Nein', RULE]],
  ['a menu answered by number', ['Run rm?', '  1. Yes', '  2. No', '> ‸']],
  ['a menu answered by number, after a gap', ['Run rm?', '  1. Yes', '  2. No', '', '> ‸']],
  ['a menu answered by letter', ['Run rm?', '[a] allow  [d] deny', '> ‸']],
  ['a question answered on the next line', ['Run rm? [Y/n]', '> ‸']],
  ['a prompt for a choice', ['Run rm', 'approve> ‸']],
  ['a question below an earlier prompt', ['> clean up', '  Really delete it all ‸']],
  ['an earlier prompt', ['> ', 'Type the name to delete it ‸']],
  ['an earlier box', [...boxed('> '), 'Shall I go on?']],
  ['a sent message', ['▄▄▄▄▄▄', ' > hello', '▀▀▀▀▀▀']],
  [
    'a framed menu above a box',
    ['╭──────────╮', '│ Run rm?  │', '│ ❯ 1. Yes │', '│   2. No  │', '╰──────────╯', ...boxed('> ‸')],
  ],
  ['a notes field on the panel of a menu', ['  1. Euro', '', '  › ‸'].map((line) => `\x1b[44m\x1b[K${line}\x1b[m`)],
  ['a low dialog above a draft', [RULE, ' rm x', ' ↓ 11 more lines', RULE, '❯ and then‸', RULE]],
  ['a search field', [RULE, `❯ ‸${dim('Search models…')}`, RULE]],
  ['a field of a picker', [RULE, '❯ ‸', RULE, '  one', '  two', '↑/↓ to navigate']],
  ['a box in shell mode', [RULE, '! ‸', RULE]],
  ['a blank screen', ['‸']],
])('%s is no input prompt', (_, lines) => {
  expect(lookAt(lines).input).toBe('absent');
});

test('a dialog counts from the instant it is drawn', () => {
  const pane = restingAgent().send('run the tests').box({ draft: 'run the tests' }).wait(100);
  expect(pane.draw('Run rm?', '❯ 1. Yes', '  2. No').look()).toMatchObject({ input: 'absent', dialog: {} });
});

test("Codex's early box is a boot screen", () => {
  const pane = new Pane('codex').draw(`› ‸${dim('Ask Codex')}`, '', '  ? for shortcuts').wait(10_000);
  expect([pane.state, pane.look().input]).toEqual(['starting', 'absent']);
  pane.draw(`› ‸${dim('Ask Codex')}`, '', '  GPT · ~/shop', '  ? for shortcuts').wait(500);
  expect([pane.state, pane.look().input]).toEqual(['idle', 'empty']);
});

test('a first prompt that comes late is not offered before it has stood for a moment', () => {
  const pane = new Pane().print('Welcome\n').wait(5000);
  expect([pane.state, pane.print('> ').look().input]).toEqual(['idle', 'absent']);
  expect(pane.wait(500).look().input).toBe('empty');
});

test("a shell's bare prompt is not taken for the boxed one of the agent that has just left", () => {
  expect(restingAgent().draw('~/shop', '❯ ‸').look().input).toBe('absent');
});

test('a paste that pushes a plain prompt off the screen is a draft', () => {
  const text = Array.from({ length: 400 }, (_, line) => `line ${line}: A != B`).join('\n');
  const pane = new Pane().print('> ').wait(1000).send(`\x1b[200~${text}\x1b[201~`).print(text).wait(100);
  expect(pane.look()).toMatchObject({ input: 'draft', draft: text });
  expect(pane.print('\nRun rm? [y/N] ').look().input).toBe('absent');
});

test('a paste into an unfocused box is a draft', () => {
  const pane = restingAgent()
    .send('\x1b[200~a\nb\x1b[201~')
    .draw(...boxed('> [Pasted 2 lines]'));
  expect(pane.look()).toMatchObject({ input: 'draft', draft: '[Pasted 2 lines]' });
});

function approval(command, { cols = 80, rows = 24, folder = 'a', selected = 1 } = {}) {
  const option = (number, label) => `${number === selected ? ' ❯' : '  '} ${number}. ${label}`;
  const options = [option(1, 'Yes'), option(2, `Yes, and always allow /${folder}`), option(3, 'No')];
  const lines = [`● Earlier work in ${folder}`, '─'.repeat(cols), ' Command', ...command, ' Proceed?', ...options];
  return restingAgent('generic', { cols, rows })
    .draw(...lines)
    .look().dialog;
}

test('dialogs have the same text only for the same command and selection', () => {
  const { text } = approval([' ls -l']);
  expect(approval([' ls -l'], { cols: 40, folder: 'b' })).toEqual({ text, cutOff: false });
  const others = [
    [' rm -r'],
    [' ls-l'],
    [' ls -l', ' rm x'],
    [' rm x', '', '', ' ls -l'],
    [' rm x', ' ────────', ' ls -l'],
    [' --------; rm x', ' ls -l'],
  ];
  for (const command of others) expect(approval(command).text).not.toBe(text);
  expect(approval([' ls -l'], { selected: 3 }).text).not.toBe(text);
});

test('a command that is named only in the selected option tells two dialogs apart', () => {
  const asking = (command) => lookAt([RULE, 'Proceed?', `❯ 1. Yes, run the command ${command}`, '  2. No']).dialog.text;
  expect(asking('ls')).not.toBe(asking('rm'));
});

test('a dialog says so when part of it is out of sight', () => {
  expect(approval([' rm x', ...Array(20).fill(' ls')], { rows: 12 }).cutOff).toBe(true);
  expect(approval([' ls', ' [… 9 lines]']).cutOff).toBe(true);
  expect(approval([' ls a-very-long-na…']).cutOff).toBe(true);
});

test('a barred box is found under a footer that has wrapped over its last rows', () => {
  const box = ['  ┃', `  ┃  ‸${dim('Ask anything')}`, '  ┃', '  ~/shop.worktrees/', '  fix:canopy/ed Lab'];
  expect(lookAt([...box, `  fix${'▀'.repeat(24)}`]).input).toBe('empty');
  expect(lookAt(box).input).toBe('absent');
});
