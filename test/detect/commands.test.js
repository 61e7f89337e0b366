import { expect, test } from 'vitest';
import { Pane, spinner } from './pane.js';

const shell = () => new Pane('shell').print('dev@box:~$ ').foreground().wait(5000);
const run = (pane, line) =>
  pane
    .send(`${line}\r`)
    .print(`${line}\n`)
    .foreground(...line.split(' '));

test('a shell works while a command runs, however silent', () => {
  const pane = shell();
  expect([pane.look().input, pane.monitor.wantsSamples]).toEqual(['empty', false]);
  run(pane, 'sleep 99').wait(99_000);
  expect(pane.monitor.verdict).toMatchObject({ state: 'working', reason: 'sleep is running' });
  expect([pane.look().input, pane.monitor.wantsSamples]).toEqual(['absent', true]);
  expect(pane.print('dev@box:~$ ').foreground().states).toEqual(['idle', 'working', 'idle']);
});

test.each([
  'Do you want to continue? [Y/n]',
  'Are you sure you want to continue connecting (yes/no/[fingerprint])?',
  '(1/1) Stage this hunk [y,n,q,a,d,e,?]?',
  '[sudo] password for dev:',
  "Enter passphrase for key '/home/dev/.ssh/id':",
  "rm: remove regular file 'a'?",
])('a command waits at "%s"', (question) => {
  const pane = run(shell(), 'setup').print(`${question} `).wait(500);
  expect(pane.monitor.verdict).toMatchObject({ state: 'waiting', question });
  expect(pane.send('y').print('y').wait(100).send('\r').print('\n').wait(100).state).toBe('working');
});

test("the shell's own `read` waits, but typing its command line does not", () => {
  const line = 'read -p Sure?\\ [y/N]';
  const pane = shell().send(line).print(line).wait(1000);
  expect([pane.state, pane.look()]).toEqual(['idle', { dialog: null, input: 'draft', draft: line }]);
  expect(pane.send('\r').print('\nSure? [y/N]').wait(500).state).toBe('waiting');
});

test('a question that has scrolled past is none', () => {
  expect(run(shell(), 'make').print('Continue? [y/N] y\n').wait(2000).state).toBe('working');
});

test('an editor, an interpreter and a nested shell rest', () => {
  const editor = run(shell(), 'vim a').print('\x1b[?1049hContinue? [y/N]').wait(100);
  editor.animate(3000, (step) => editor.send('a').print(`${step}`));
  expect(editor.state).toBe('idle');
  expect(editor.wait(1000).animate(2000, (step) => editor.print(`\r${spinner(step)}`)).state).toBe('working');
  expect(run(shell(), 'python3').print('>>> ').wait(500).state).toBe('idle');
  expect(run(shell(), 'zsh -l').wait(500).states).toEqual(['idle']);
  expect(run(shell(), 'bash build.sh').state).toBe('working');
});

test('a pane started as a command works from the start', () => {
  expect(new Pane('command').wait(5000).states).toEqual(['working']);
});

test.each([
  ['claude', 'claude --continue'],
  ['codex', 'node /usr/lib/node_modules/@openai/codex/bin/codex.js'],
  ['gemini', 'node --max-old-space-size=4096 /usr/bin/gemini'],
])('%s typed into a shell is followed, and so is the return', (name, line) => {
  const pane = run(shell(), line);
  expect(pane.monitor.agent.name).toBe(name);
  expect(pane.wait(5000).state).toBe('starting');
  expect(pane.box().wait(1000).look().input).toBe('empty');
  pane.report('state=blocked').wait(100).draw('dev@box:~$ ‸').foreground();
  expect(pane.monitor.agent).toBeNull();
  expect(pane.states).toEqual(['idle', 'starting', 'idle', 'waiting', 'idle']);
});

test('a file named after an agent is not that agent', () => {
  expect(run(shell(), 'vim claude').monitor.agent).toBeNull();
});

test('a shell works while it runs something that is no job of its own', () => {
  const prompt = '\x1b[?2004h$ ';
  const run = (pane, line) => pane.send(`${line}\r`).print(`${line}\n\x1b[?2004l`);
  const pane = new Pane('shell').print(prompt).foreground();
  run(pane, 'true').wait(100).print(prompt).print('output of a background job\n').wait(5000);
  expect(pane.states).toEqual(['idle']);
  expect(run(pane, 'x=$(sleep 5)').wait(5000).state).toBe('working');
  expect(pane.print(prompt).wait(50).state).toBe('idle');
});

test('a loop keeps working between its commands, wherever the sample falls', () => {
  const pane = new Pane('shell').print('\x1b[?2004h$ ').foreground().send('loop\r').print('loop\n\x1b[?2004l');
  for (const output of ['a line\n', '.']) {
    for (const between of [[], ['-bash']]) {
      pane.foreground('sleep', '1').wait(1000).print(output);
      pane.foreground(...between).wait(300);
    }
  }
  expect(pane.states).toEqual(['idle', 'working']);
  expect(pane.print('\n\x1b[?2004h$ ').foreground().wait(50).state).toBe('idle');
});

test.each(['$ ', 'dev@box ~ '])('a nested shell without bracketed pastes rests at the prompt "%s"', (prompt) => {
  const pane = new Pane('shell').print('\x1b[?2004h$ ').foreground().send('sh\r').print('sh\n\x1b[?2004l');
  expect(pane.foreground('sh').print(prompt).wait(1000).states).toEqual(['idle']);
  expect(pane.send('make\r').print('make\n').foreground('make').wait(1000).state).toBe('working');
  expect(pane.foreground('sh').print(prompt).wait(2500).state).toBe('idle');
});
