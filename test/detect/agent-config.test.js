import { expect, test } from 'vitest';
import { agentConfigSchema } from '../../src/agents/agent-config.ts';
import { agentCatalogue } from '../../src/agents/catalogue.ts';
import { Pane } from './pane.js';

const catalogue = (name, table) => agentCatalogue({ [name]: agentConfigSchema.parse(table) });
const complaint = (table) => agentConfigSchema.safeParse(table).error.issues[0];

test('Codex starts without its shared daemon', () => {
  expect(agentCatalogue({}).get('codex').command).toEqual(['codex', '--no-daemon']);
});

test('a command line is split as a shell would, without expansion', () => {
  const { command, processNames } = catalogue('mine', { command: `python3 "my bot.py" --say='$HOME x' a\\ b ""` }).get(
    'mine',
  );
  expect(command).toEqual(['python3', 'my bot.py', '--say=$HOME x', 'a b', '']);
  expect(processNames).toEqual(['my bot']);
});

test('rules extend the built-in ones, or replace them', () => {
  const rules = [{ state: 'working', region: 'footer', pattern: 'busy' }];
  const builtIn = agentCatalogue({}).get('claude');
  expect(catalogue('claude', { rules }).get('claude').rules.slice(1)).toEqual(builtIn.rules);
  expect(catalogue('claude', { rules, replace_rules: true }).get('claude')).toMatchObject({
    command: builtIn.command,
    rules: [{ pattern: /busy/m }],
  });
});

test("a user's prompt and rules decide the state", () => {
  const known = catalogue('mine', {
    prompt: '^you:',
    rules: [
      { state: 'working', region: 'status', pattern: '(?i)^pondering' },
      { state: 'waiting', region: 'bottom', pattern: '^Sign off on this' },
    ],
  });
  const pane = new Pane('mine', { known }).draw('you: ‸').wait(1000);
  expect(pane.look().input).toBe('empty');
  expect(pane.draw('PONDERING', 'you: ‸').wait(10_000).state).toBe('working');
  expect(pane.draw('Sign off on this‸').wait(500).state).toBe('waiting');
});

test('bad tables are refused with the place and the cause', () => {
  expect(complaint({ rules: [{ state: 'working', region: 'title', pattern: '(' }] })).toMatchObject({
    path: ['rules', 0, 'pattern'],
    message: expect.stringContaining('Invalid regular expression'),
  });
  expect(complaint({ command: 'a "b' }).message).toMatch(/close every quote/);
  expect(complaint({ command: [] }).message).toMatch(/Name a program/);
  expect(complaint({ comand: 'a' }).message).toMatch(/comand/);
});
