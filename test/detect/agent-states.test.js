import { describe, expect, test } from 'vitest';
import { Pane, restingAgent, spinner } from './pane.js';

const PROGRAMS = ['generic', 'claude', 'codex', 'gemini', 'copilot', 'opencode', 'qwen'];
const APPROVAL = ['Do you want to proceed?', '❯ 1. Yes', '  2. No', '', 'enter to confirm · esc to cancel'];

describe.each(PROGRAMS)('%s', (program) => {
  test.each([40, 120])('a spinner with unknown wording is work, at %i columns', (cols) => {
    const pane = restingAgent(program, { cols }).submit('go');
    pane.animate(8000, (step) => pane.box({ above: [`${spinner(step)} Zorbulating`] }));
    expect(pane.states).toEqual(['starting', 'idle', 'working']);
    expect(pane.box({ above: ['Done.'] }).wait(1000).state).toBe('idle');
  });

  test('a turn that nobody asked for is seen too', () => {
    const pane = restingAgent(program);
    expect(pane.animate(1500, (step) => pane.box({ above: [`${spinner(step)} Zorbulating`] })).state).toBe('working');
  });

  test('a counter of seconds keeps a turn going', () => {
    const pane = restingAgent(program).submit('go');
    pane.animate(8000, (step) => pane.box({ above: [`Busy for ${step}s`] }), 1000);
    expect(pane.states).toEqual(['starting', 'idle', 'working']);
  });

  test('a quoted dialog or hint is neither, in an answer or in a draft', () => {
    const quoted = [...APPROVAL, '✻ Thinking… (esc to interrupt)', 'Overwrite? (y/n)'];
    const pane = restingAgent(program);
    pane.box({ above: ['● I will ask:', ...quoted.map((line) => `  ${line}`)] }).wait(5000);
    expect(pane.look()).toEqual({ dialog: null, input: 'empty', draft: '' });
    pane
      .send('x')
      .box({ draft: quoted.join('\n') })
      .wait(5000);
    expect(pane.look()).toEqual({ dialog: null, input: 'draft', draft: quoted.map((line) => line.trim()).join('\n') });
    expect(pane.states).toEqual(['starting', 'idle']);
  });

  test.each(['\x1b', '\x1b[27u', '\x03'])('%j ends a turn although the title keeps its spinner', (key) => {
    const pane = restingAgent(program).submit('go');
    const title = (step) => pane.title(program === 'gemini' ? '✦ Working' : `${spinner(step)} Task`);
    pane.animate(2000, (step) => title(step).box({ above: [`${spinner(step)} Zorbulating`] }));
    expect(
      pane
        .send(key)
        .box({ above: ['Interrupted'] })
        .wait(700).state,
    ).toBe('idle');
    pane.animate(3000, (step) => pane.send('a').box({ above: ['Interrupted'], draft: 'a'.repeat(step + 1) }));
    expect(pane.wait(5000).states).toEqual(['starting', 'idle', 'working', 'idle']);
  });

  test('a title that says "working" expires by itself', () => {
    const pane = restingAgent(program)
      .submit('go')
      .title(program === 'gemini' ? '✦ Working' : '⠋ Task');
    expect(pane.wait(3000).states).toEqual(['starting', 'idle', 'working', 'idle']);
  });

  test('booting, typing, resizing, scrolling and focus are no work', () => {
    const pane = new Pane(program);
    pane.animate(4000, (step) => pane.draw(`${spinner(step)} Warming up`));
    pane.animate(3000, (step) => pane.box({ above: [`${spinner(step)} Loading servers`] }));
    expect(pane.look().input).toBe('absent');
    pane.box().wait(1000);
    pane.animate(3000, (step) => pane.send('a').box({ draft: 'a'.repeat(step + 1), footer: `${step} characters` }));
    pane.animate(3000, (step) => pane.resize(60 + step, 24).box({ above: [`${60 + step} columns`] }));
    pane.animate(3000, (step) => pane.send(step % 2 ? '\x1b[I' : '\x1b[O').box({ footer: `focus ${step}` }));
    pane.animate(3000, (step) => pane.send('\x1b[<64;1;1M').box({ above: [`line ${step}`] }));
    pane.send('\x15').box().wait(100).send('\r').box().compute(1, 3000);
    expect(pane.states).toEqual(['starting', 'idle']);
  });
});

test.each([
  ['trust', ['Trust this folder?', '', '❯ No, exit', '  Yes, I trust this folder'], 'Trust this folder?'],
  ['login', ['Select login method:', '', '❯ 1. Subscription', '  2. API account'], 'Select login method:'],
  ['login code', ['Open the link to sign in.', '', 'Press Enter to continue‸'], 'Open the link to sign in.'],
  ['plan', ['Ready to code?', '', '● 1. Auto-accept edits', '  2. Keep planning'], 'Ready to code?'],
  ['question', ['Which one?', '', '  1. Euro', '  2. Dollar', '', '↑↓ select  enter submit'], 'Which one?'],
  ['numbered', ['Which one?', '1) Euro', '2) Dollar', 'Choice: ‸'], 'Which one?'],
  ['buttons', ['Run this?', '$ rm -r dist', '', '[ Allow ]   [ Deny ]'], 'Run this? rm -r dist'],
  ['yes or no', ['Apply the patch to a.js? [y/N] ‸'], 'Apply the patch to a.js? [y/N]'],
  ['API key', ['Enter your API key: ‸'], 'Enter your API key:'],
])('a %s dialog waits, even as the first screen', (_, lines, question) => {
  const pane = new Pane().draw(...lines).wait(300);
  expect(pane.monitor.verdict).toMatchObject({ state: 'waiting', question });
  expect(pane.look()).toMatchObject({ input: 'absent', dialog: { cutOff: false } });
  expect(pane.send('\r').box().wait(3000).states).not.toContain('working');
  expect(pane.state).toBe('idle');
});

test('a dialog outranks a spinner and a report of work, and the turn goes on after it', () => {
  const pane = restingAgent().submit('go').report('state=working');
  pane.animate(2000, (step) => pane.draw(`${spinner(step)} Running`, ...APPROVAL));
  pane.send('\r').box().wait(2000).report('state=done').wait(100);
  expect(pane.states.slice(-3)).toEqual(['waiting', 'working', 'idle']);
});

test('an unknown screen that takes the place of the input box in mid-turn waits', () => {
  const pane = restingAgent().submit('go').wait(200).draw('58 + a line of a long diff', '59 + another').wait(20_000);
  expect(pane.states).toEqual(['starting', 'idle', 'working', 'waiting']);
  expect(pane.look().dialog.cutOff).toBe(true);
});

describe.each(['generic', 'claude'])('a program that prints line by line, as %s', (program) => {
  const inTurn = () => new Pane(program).print('> ').wait(1000).send('go').print('go').wait(100).send('\r').print('\n');

  test.each(['', 'Thinking...', 'Reading a.js\n'])('works until its prompt is back, after %j', (text) => {
    const pane = inTurn().print(text).compute(0, 20_000);
    expect(pane.states).toEqual(['starting', 'idle', 'working']);
    expect(pane.print('\nDone.\n> ').wait(1000).state).toBe('idle');
  });

  test('is let go after a minute of silence', () => {
    expect(inTurn().wait(62_000).states).toEqual(['starting', 'idle', 'working', 'idle']);
  });

  test.each([
    ['Which branch? ', 'Which branch?'],
    ['Enter a name: ', 'Enter a name:'],
    ['Wipe it? [y/N]\n', 'Wipe it? [y/N]'],
    ['Pick one\n> Keep it\n  Wipe it\n\x1b[?25l', 'Pick one'],
  ])('waits at %j, also while the answer is typed', (text, question) => {
    const pane = inTurn().print(text).wait(1000);
    expect(pane.monitor.verdict).toMatchObject({ state: 'waiting', question });
    pane.send('main').print('main').wait(5000);
    expect([pane.states, pane.look().input]).toEqual([['starting', 'idle', 'working', 'waiting'], 'absent']);
    expect(pane.send('\r').print('\nDone.\n\n> \x1b[?25h').wait(2000).state).toBe('idle');
  });

  test('does not wait at the label of its answer', () => {
    expect(inTurn().print('Assistant: ').wait(5000).states).not.toContain('waiting');
  });
});

test('a clock and sparkles are no work', () => {
  const pane = restingAgent();
  pane.animate(9000, (step) => pane.box({ footer: `main 12:00:0${step}` }), 1000);
  pane.animate(5000, (step) => pane.box({ above: [`${' '.repeat(step)}⠁  ⠄`] }));
  expect(pane.states).toEqual(['starting', 'idle']);
});

describe('CPU hysteresis', () => {
  test.each(['generic', 'claude'])('holds a silent turn of %s, also between the two thresholds', (program) => {
    const pane = restingAgent(program).compute(0, 1000).submit('go').compute(0.9, 10_000).compute(0.12, 10_000);
    expect(pane.states).toEqual(['starting', 'idle', 'working']);
    expect(pane.monitor.verdict.reason).toMatch(/CPU/);
    expect(pane.compute(0.02, 1000).state).toBe('idle');
  });

  test('holds a silent turn behind a plain prompt, while the user types ahead', () => {
    const pane = new Pane().print('> ').wait(1000).send('go\r').print('go\n').compute(1, 3000);
    expect(pane.send('x').compute(1, 3000).monitor.verdict.reason).toMatch(/CPU/);
    expect(pane.states).toEqual(['starting', 'idle', 'working']);
    expect(pane.print('done\n> ').compute(0, 1250).state).toBe('idle');
  });

  test('starts a turn in an agent that is too busy to draw, but not in one whose Enter broke the line', () => {
    const entered = () => restingAgent().compute(0, 1000).send('go').box({ draft: 'go' }).wait(200).send('\r');
    const panes = [entered(), entered().box({ draft: 'go\n' })];
    for (const pane of panes) pane.compute(1, 1000).look();
    expect(panes.map(({ state }) => state)).toEqual(['working', 'idle']);
  });

  test('needs the upper threshold to begin holding', () => {
    expect(restingAgent().submit('go').compute(0.12, 2000).state).toBe('idle');
  });

  test('lets go after a minute', () => {
    const pane = restingAgent().submit('go').compute(1, 59_000);
    expect(pane.state).toBe('working');
    expect(pane.compute(1, 10_000).states).toEqual(['starting', 'idle', 'working', 'idle']);
  });
});

describe('status reports', () => {
  test('set the state and the question', () => {
    const pane = restingAgent().report('state=working').wait(60_000);
    expect(pane.state).toBe('working');
    pane.report(`state=blocked:kind=permission:msg=${btoa('Run\n\x1b[2Jrm?')}`).wait(50);
    expect(pane.monitor.verdict).toMatchObject({ state: 'waiting', question: 'Run ^[[2Jrm?' });
    expect(pane.look().input).toBe('absent');
    expect(pane.report('state=done').wait(50).state).toBe('idle');
  });

  test('of a sub-task count only while it is blocked', () => {
    const pane = restingAgent().report('state=working:id=a').wait(50);
    expect(pane.state).toBe('idle');
    expect(pane.report('state=blocked:id=a/b').wait(50).state).toBe('waiting');
    expect(pane.report('state=clear:id=a').wait(50).state).toBe('idle');
  });

  test('expire when the screen disagrees', () => {
    const pane = restingAgent('claude').submit('go').report('state=working').wait(5000);
    expect(pane.state).toBe('idle');
    expect(pane.report('state=blocked').wait(5000).state).toBe('waiting');
    expect(pane.send('\x1b').wait(1500).state).toBe('idle');
  });

  test('stop the prompt from being offered at once', () => {
    expect(restingAgent().report('state=blocked').look().input).toBe('absent');
  });
});

describe('the monitor', () => {
  test('does not read the screen while nothing changes', () => {
    const pane = restingAgent('claude').submit('go').wait(5000);
    let reads = 0;
    const screen = pane.emulator.screen.bind(pane.emulator);
    pane.emulator.screen = () => ++reads && screen();
    pane.compute(0.01, 60_000);
    expect(reads).toBe(0);
    pane.animate(1000, (step) => pane.print(`${step}\n`), 1);
    expect(reads).toBeGreaterThan(19);
    expect(reads).toBeLessThan(40);
  });

  test('announces a change of the draft, and nothing after it is disposed of', () => {
    const pane = restingAgent();
    const { changes } = pane;
    pane.send('a').box({ draft: 'a' }).look();
    expect(pane.wait(50).changes).toBe(changes + 1);
    pane.box().monitor.dispose();
    expect(pane.wait(5000).changes).toBe(changes + 1);
  });

  test('explains itself in plain data', () => {
    const explanation = restingAgent('claude').submit('go').title('◐ Task').wait(100).monitor.explain();
    expect(JSON.parse(JSON.stringify(explanation))).toEqual(explanation);
    expect(explanation.rules.filter(({ matches }) => matches)).toMatchObject([{ state: 'working', region: 'title' }]);
    expect(explanation).toMatchObject({ state: 'working', agent: 'claude', msSince: { enter: 100, resize: null } });
  });
});
