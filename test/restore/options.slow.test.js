import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { agentCatalogue, BUILT_IN } from '../../src/agents/catalogue.ts';
import { withoutFirstPrompt } from '../../src/agents/first-prompt.ts';
import { argsToKeep } from '../../src/agents/options.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { imitate, say } from './host.js';

const ID = expect.any(String);
/** Splits at blanks, where `_` is a blank inside a word. */
const split = (line) => line.split(' ').map((word) => word.replaceAll('_', ' '));
const argsAt = (canopy, start) =>
  eventually(() => JSON.parse(readFileSync(join(canopy.home, 'starts'), 'utf8').split('\n')[start - 1]).args);
const start = (canopy, ...command) =>
  canopy.run(['new', 'a', '--no-worktree', '--agent', command[0], '--', ...command]);

test.for([
  ['claude', '--model opus fix_it', '--model opus'],
  ['claude', '--brief say_first', '--brief'],
  ['claude', '--restricted hello -c', '--restricted'],
  [
    'claude',
    'fix_it --disallowedTools WebFetch Bash(git_push) Write',
    '--disallowedTools WebFetch Bash(git_push) Write',
  ],
  ['claude', '--add-dir a b --add-dir c -- --model', '--add-dir a b --add-dir c'],
  ['claude', '--tools=Read fix_it', '--tools=Read'],
  ['claude', '--resume old --append-system-prompt -_be_brief', '--append-system-prompt -_be_brief'],
  ['claude', '--append-system-prompt --continue', '--append-system-prompt --continue'],
  ['claude', '-cd api fix_it', '-d api'],
  ['claude', '--new-switch say_first --model opus', '--model opus --new-switch'],
  ['claude', '--new-option high', '--new-option=high'],
  ['claude', '--new-option be_brief --verbose fix_it', '--new-option be_brief --verbose'],
  ['claude', '--new-list a b fix_it', '--new-list a b'],
  ['claude', '--new-number 5 --new-json {"a":_1}', '--new-number 5 --new-json {"a":_1}'],
  ['codex', 'resume --last --no-daemon -- -x', '--no-daemon'],
  ['codex', '-p resume -sread-only -c a=b --search fix_it -i a.png b.png', '-p resume -sread-only -c a=b --search'],
  ['gemini', '-yi fix_it -m pro', '-y -m pro'],
  [
    'gemini',
    '--sandbox false --policy a --policy b --raw-output fix it',
    '--sandbox false --policy a --policy b --raw-output',
  ],
  ['gemini', '-p fix_it --approval-mode=plan', '--approval-mode=plan'],
  ['copilot', '--deny-tool write shell(git_push) -i fix_it --plan', '--deny-tool write shell(git_push) --plan'],
  ['opencode', '-c src --cors a b --prompt=fix_it', 'src --cors a b'],
])('a resume of "%s %s" keeps "%s"', ([agent, args, kept]) => {
  expect(argsToKeep(BUILT_IN[agent].options, split(args))[0]).toEqual(split(kept));
});

test.for([
  [['sh', '-c', `cd api && claude --model opus 'fix it'; echo`], undefined, 'cd api && claude --model opus ; echo'],
  [['sh', '-c', 'exec claude $FLAGS "$(cat task.md)" "$@"'], ['the task'], 'exec claude $FLAGS  "$@"'],
  [['sh', '-c', 'nice claude hello'], ['hello'], 'nice claude '],
  [['sh', '-c', 'cp claude spare; claude --model opus'], undefined, 'cp claude spare; claude --model opus'],
  [['wrap', 'staging', 'hello'], ['hello'], 'staging'],
  [['wrap', 'staging', 'fix it'], undefined, 'staging'],
  [['wrap', '--append-system-prompt', 'be brief'], undefined, 'be brief'],
  [['wrap', 'its own words'], [], 'its own words'],
  [['./task.sh'], ['from the file'], undefined],
])('%j, seen to give the prompt %j, is run again ending in %j', ([command, seen, last]) => {
  expect(withoutFirstPrompt(command, agentCatalogue({}).get('claude'), seen)?.at(-1)).toBe(last);
});

test.runIf(process.platform === 'linux')(
  "a first prompt is not sent again by a wrapper, by sh -c or by a script's file",
  async ({ canopy }) => {
    imitate(canopy, 'claude');
    canopy.install('wrap', 'shift; exec claude "$@"');
    canopy.install('task', 'exec claude "do the task" "$@"');
    const open = async (name, number, ...command) => {
      await canopy.run(['new', name, '--no-worktree', '--agent', 'claude', '--', ...command]);
      await argsAt(canopy, number);
      await say(canopy, name, 'hello');
    };
    await open('a', 1, 'wrap', 'staging', '--verbose', 'begin');
    await canopy.run(['restart', 'a']);
    expect(await argsAt(canopy, 2)).toEqual(['--verbose', '--resume', ID]);
    await open('b', 3, 'sh', '-c', 'claude --verbose "$(echo begin)"');
    await canopy.run(['restart', 'b']);
    expect(await argsAt(canopy, 4)).toEqual(['--verbose']);
    await open('c', 5, 'task');
    await expect(canopy.run(['restart', 'c'])).rejects.toThrow(/its first prompt once more.*claude --resume/);
  },
);

test('a resumed agent has every value of its options, and not its first prompt', async ({ canopy }) => {
  imitate(canopy, 'claude');
  await start(canopy, ...split('claude --disallowedTools WebFetch Write --brief say_first'));
  await say(canopy, 'a', 'hello');
  await canopy.run(['restart', 'a']);
  expect(await argsAt(canopy, 2)).toEqual(['--resume', ID, '--disallowedTools', 'WebFetch', 'Write', '--brief']);
});

test('a first prompt is not sent again when no conversation is known, but a one-off job runs again', async ({
  canopy,
}) => {
  imitate(canopy, 'codex');
  await start(canopy, 'codex', '--search', 'say first');
  await argsAt(canopy, 1);
  await canopy.run(['restart', 'a']);
  expect(await argsAt(canopy, 2)).toEqual(['--search']);
  await canopy.run(['new', 'b', '--no-worktree', '--', 'codex', 'exec', 'say first']);
  await argsAt(canopy, 3);
  await canopy.run(['restart', 'b']);
  expect(await argsAt(canopy, 4)).toEqual(['exec', 'say first']);
});

test('an unknown option gets its sentence back if the agent will not start without', async ({ canopy }) => {
  const imitation = fileURLToPath(new URL('imitation.js', import.meta.url));
  const real = join(canopy.sandbox, 'claude');
  canopy.install('claude', `[[ \${!#} == --motto ]] && exit 2; ln -sf ${imitation} ${real}; exec ${real} "$@"`);
  await start(canopy, 'claude', '--motto', 'be brief');
  await say(canopy, 'a', 'hello');
  await canopy.run(['restart', 'a']);
  expect(await argsAt(canopy, 2)).toEqual(['--resume', ID, '--motto=be brief']);
});

test.runIf(process.platform === 'linux')(
  "an agent that was typed into a shell keeps its options, and its wrapper's do not pile up",
  async ({ canopy }) => {
    const imitation = fileURLToPath(new URL('imitation.js', import.meta.url));
    const real = join(canopy.sandbox, 'claude');
    canopy.install('claude', `ln -sf ${imitation} ${real}\nexec ${real} --name "run-$$" "$@"`);
    await canopy.shell('c');
    await canopy.run(['type', 'c', `claude 'say first' --system-prompt $'it\\'s\\t$HOME' --tools '' Read`, '--enter']);
    await eventually(async () => (await canopy.pane('c')).agent);
    await say(canopy, 'c', 'hello');
    await canopy.run(['stop']);
    // The shell takes a while to reach its prompt, and runs no other program meanwhile.
    appendFileSync(join(canopy.home, '.bash_profile'), 'read -t 2 <> <(:)\n');
    await canopy.run(['restart', 'c']);
    const options = ['--system-prompt', "it's\t$HOME", '--tools', '', 'Read'];
    expect(await argsAt(canopy, 2)).toEqual(['--name', ID, '--resume', ID, ...options]);
  },
);
