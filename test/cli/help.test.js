import { expect } from 'vitest';
import { CLI_COMMANDS, COMMANDS } from '../../src/commands/index.ts';
import { parseCommandLine } from '../../src/commands/parse.ts';
import { test } from '../support/canopy.js';

test('--help names every command under its group, within 50 rows of 80 columns', async ({ canopy }) => {
  const help = await canopy.run(['--help']);
  const lines = help.trimEnd().split('\n');
  expect(lines.length).toBeLessThan(50);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  for (const { name, group } of CLI_COMMANDS) {
    const section = help.split('\n\n').find((text) => text.startsWith(`${group}:`));
    expect(section).toMatch(new RegExp(`^  ${name} |(Also:[^]*|^${group}:.*) ${name}(,|$)`, 'm'));
  }
});

test("a command's help gives its arguments, options and examples", async ({ canopy }) => {
  const help = await canopy.run(['rewind', '--help']);
  expect(help).toMatch(/^Usage: canopy rewind \[options\] <pane> <id>\n.*--no-verify.*--json.*canopy rewind fix 3/s);
  expect(await canopy.run(['help', 'rewind'])).toBe(help);
});

test('a mistyped command gets a suggestion', async ({ canopy }) => {
  expect(await canopy.attempt(['merg'])).toMatchObject({ code: 2, stderr: expect.stringContaining('mean merge') });
});

test('each command has a name of its own, and is in the CLI or the interface', () => {
  expect(new Set(COMMANDS.map(({ name }) => name)).size).toBe(COMMANDS.length);
  expect(COMMANDS.filter(({ examples, keys }) => !examples && !keys)).toEqual([]);
});

test('a command line is parsed into its target, arguments, options and the command after the dashes', () => {
  expect(parseCommandLine(['rewind', 'fix', '3', '--no-verify'])).toMatchObject({
    command: { name: 'rewind' },
    target: 'fix',
    args: ['3'],
    options: { verify: false },
  });
  expect(parseCommandLine(['new', '--agent', 'a,b', '--agent=c', '--', 'npm', '--json'])).toMatchObject({
    target: undefined,
    args: [],
    options: { agent: ['a', 'b', 'c'] },
    rest: ['npm', '--json'],
  });
});
