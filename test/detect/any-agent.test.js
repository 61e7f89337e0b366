import { expect, test } from 'vitest';
import { Pane, restingAgent, spinner } from './pane.js';

const RULE = '─'.repeat(80);
const dim = (text) => `\x1b[2m${text}\x1b[22m`;
const inverse = (text) => `\x1b[7m${text}\x1b[27m`;
const PASTES = '\x1b[?2004h';
const paste = (text) => `\x1b[200~${text}\x1b[201~`;

test.each([
  ['two rules and no sign', [RULE, inverse(' '), RULE, 'model']],
  ['a frame with an unknown sign', [RULE, '⟩ ‸', RULE]],
  [
    'a centred box',
    [`${' '.repeat(20)}${'─'.repeat(30)}`, `${' '.repeat(20)}❯ ‸`, `${' '.repeat(20)}${'─'.repeat(30)}`],
  ],
  ['a bar for a caret', ['╭────────────╮', `│ ● ${dim('▋Ask me')}  │`, '╰────────────╯']],
  ['a caret after the placeholder', [RULE, `❯ ${dim('Ask me')}${inverse(' ')}`, RULE]],
  ['a placeholder and no frame', [`▌ ‸${dim('Ask me anything')}`]],
  ['a line editor with an unknown sign', [`${PASTES}dev@shop✨ ‸`]],
])('%s is an empty input, also for a plain command', (_, lines) => {
  for (const program of ['generic', 'command']) {
    const pane = new Pane(program).draw(...lines).wait(1000);
    expect([pane.state, pane.look().input, pane.monitor.agent]).toEqual(['idle', 'empty', null]);
  }
});

test.each([
  ['a field with a title', [RULE, 'Name the branch', '‸', RULE]],
  ['a field under a question', ['Why not?', `‸${dim('Give a reason')}`]],
  ['a question in a line editor', [`${PASTES}Branch name: ‸`]],
])('%s is no input', (_, lines) => {
  expect(
    new Pane()
      .draw(...lines)
      .wait(3000)
      .look().input,
  ).toBe('absent');
});

test('a prompt in words is learnt from its echo, and only then offered', () => {
  const pane = new Pane().print('You: ').wait(3000);
  expect(pane.look().input).toBe('absent');
  pane.send('hello').print('hello').wait(100).send('\r').print('\n').wait(5000);
  expect(pane.state).toBe('working');
  expect(pane.print('Hi.\nYou: ').wait(2000).look().input).toBe('empty');
});

test('a draft that has scrolled is found behind any gutter', () => {
  const pane = new Pane().draw(`> ‸${dim('Ready')}`).wait(1000);
  pane.send(paste('one\ntwo\nthree\n\nfour')).draw('An earlier answer', '', '::: three', ':::', '::: four‸');
  expect(pane.look().input).toBe('draft');
});

const FOOTER = ['', 'model', 'branch', 'mode'];

test.each([
  ['keys', ['Approve it?', '', '  $ rm -r x', '', '[y] Approve   [n] Deny', ...FOOTER], ['Approve', 'Deny']],
  ['an unknown pointer', ['Run this command?', '  rm -r x', '', '☞ Allow', '  Deny', ...FOOTER], ['Allow', 'Deny']],
  ['radio buttons', ['│ Run this command?', '│ rm -r x', '│', '│ (•) Yes', '│ ( ) No'], ['Yes', 'No']],
  ['unknown words', ['Befehl', '', '$ rm -r x', '', '➤ Ja', '  Nein'], ['Ja', 'Nein']],
  [
    'buttons at the top',
    ['$ rm -r x', '', `${inverse('Allow')}   Deny`, ...Array(12).fill('old text')],
    ['Allow', 'Deny'],
  ],
])('a dialog with %s waits under a spinner, and keeps its id', (_, lines, labels) => {
  const pane = restingAgent().submit('go').wait(200);
  const ids = new Set();
  pane.animate(3000, (step) => {
    if (step > 5) ids.add(pane.monitor.dialog?.id);
    pane.draw(`${spinner(step)} Thinking… (${step}s)`, '', ...lines);
  });
  expect([pane.state, pane.look().input, ids.size]).toEqual(['waiting', 'absent', 1]);
  expect(pane.monitor.dialog).toMatchObject({ subject: 'rm -r x', options: labels.map((label) => ({ label })) });
});

test('choices above a box that has lost its caret wait', () => {
  const pane = restingAgent().submit('go').wait(200);
  pane.draw('Run rm?', '→ Yes', '  No', '', RULE, `❯ ${dim('Type here')}`, RULE).wait(500);
  expect(pane.state).toBe('waiting');
});

test('an agent that hides its box while it works is not waiting at the echo of a message', () => {
  const pane = restingAgent().submit('Fix it\nThen test it');
  pane.animate(3000, (step) => pane.draw('> Fix it', '  Then test it', '', `${spinner(step)} Thinking`));
  expect(pane.states).toEqual(['starting', 'idle', 'working']);
});

const asking = (...body) =>
  restingAgent()
    .draw(RULE, ...body, '❯ 1. Yes, always', '  2. Yes', '  3. No')
    .wait(500);

test('a subject has all of a command, and Yes is the option for this once', () => {
  const { dialog } = asking(' Run this command?', '', ' $ ls', '', '   rm -r x', '').monitor;
  expect(dialog).toMatchObject({ subject: 'ls\n\nrm -r x', yes: 2, no: 3, blind: false });
});

test.each([
  [['Allow for this project', 'Allow', 'Quit', 'Deny'], 2, 4],
  [['Approve this kind', 'Approve once', 'Cancel'], 2, 3],
  [['Allow for 10 minutes', 'Yes, save the rule', 'No'], null, 3],
])('of %j, yes is %j and no is %j', (labels, yes, no) => {
  const options = labels.map((label, index) => `${index ? ' ' : '❯'} ${index + 1}. ${label}`);
  const pane = restingAgent().draw(RULE, ' Run this command?', ' $ ls', ...options);
  expect(pane.wait(500).monitor.dialog).toMatchObject({ yes, no });
});

test('a path that has wrapped is one file, and a list of long paths is several', () => {
  const folder = `/home/${'x'.repeat(68)}`;
  const subjectOf = (...rows) => asking(' Make these edits?', ' Destination:', ...rows).monitor.dialog.subject;
  expect(subjectOf(` ${folder}`, ' /Makefile')).toBe(`${folder}/Makefile`);
  expect(subjectOf(` ${folder}`, ' /src/cart.js')).toBe(`${folder}/src/cart.js`);
  expect(subjectOf(` ${folder}`, ' /home/cart.js')).toBe(`${folder}\n/home/cart.js`);
});

test.each([
  ['shortened', [' $ rm -r a-long-na…']],
  ['partly left out', [' $ ls', ' [… 9 lines]']],
  ['clipped at the edge', [` $ ${'x'.repeat(76)}`]],
  ['missing', []],
])('a command that is %s gets no Yes', (_, rows) => {
  const { dialog } = asking(' Run the following command?', ...rows).monitor;
  expect(dialog).toMatchObject({ blind: true, cutOff: true, yes: null, options: [{ number: 3, label: 'No' }] });
});

test('an id outlasts an arrow, but not a key that may have answered', () => {
  const pane = asking(' Proceed?');
  const { id } = pane.monitor.dialog;
  expect(pane.send('\x1b[B').wait(100).monitor.dialog.id).toBe(id);
  expect(pane.send('1').wait(100).monitor.dialog).toBeNull();
  expect(pane.wait(2000).monitor.dialog.id).not.toBe(id);
});

test('an id outlasts a slow redraw in several steps, but not another command', () => {
  const pane = asking(' Run this command?', ' $ ls');
  const { id } = pane.monitor.dialog;
  const redraw = (command, label) =>
    pane.draw('─'.repeat(50), ' Run this command?', ` $ ${command}`, `❯ 1. ${label}`, '  2. Yes', '  3. No').wait(1000);
  pane.resize(50, 24).wait(2000);
  redraw('ls', 'Yes, alw');
  expect(redraw('ls', 'Yes, al…').monitor.dialog.id).toBe(id);
  expect(redraw('rm x', 'Yes, al…').monitor.dialog.id).not.toBe(id);
});
