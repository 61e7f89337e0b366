// An agent in config.toml that copies a built-in one's fields is treated just as that one is.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect } from 'vitest';
import { agentConfigSchema } from '../../src/agents/agent-config.ts';
import { BUILT_IN } from '../../src/agents/catalogue.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { imitate, say } from './host.js';

const linesOf = (file) => readFileSync(file, 'utf8').split('\n');

test.for(Object.keys(BUILT_IN))("%s's fields are valid in config.toml", (name) => {
  expect(agentConfigSchema.parse(BUILT_IN[name])).toEqual(BUILT_IN[name]);
});

test.for(Object.keys(BUILT_IN))(
  'a copy of %s resumes the conversation that it was last in',
  async (name, { canopy }) => {
    const twin = `twin-${name}`;
    imitate(canopy, twin);
    canopy.configure(stringify({ agents: { [twin]: { ...BUILT_IN[name], command: [twin, '--no-colour'] } } }));
    await canopy.run(['new', 'a', '--no-worktree', '--agent', twin]);
    for (const prompt of ['old', '/clear', 'new']) await say(canopy, 'a', prompt);
    await canopy.run(['restart', 'a']);
    const { args, remembers } = await eventually(() => JSON.parse(linesOf(join(canopy.home, 'starts'))[1]));
    expect(remembers).toEqual(['new']);
    expect(args[0]).toContain(BUILT_IN[name].resume.args[0].replace('{id}', ''));
    expect(args.at(-1)).toBe('--no-colour');
  },
);

test('a copy of claude with variables of its own gets the same filter and the same account', async ({ canopy }) => {
  const renamed = (text) => text.replace(/ANTHROPIC|CLAUDE/g, 'TWIN');
  canopy.configure(renamed(stringify({ agents: { twin: BUILT_IN.claude } })));
  const names = ['ANTHROPIC_API_KEY', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_USE_BEDROCK', 'CLAUDECODE', 'OPENAI_API_KEY'];
  await canopy.run(['account', 'add', 'work']);

  async function inherited(agent, variables, ...flags) {
    const pane = `${agent}${flags.length}`;
    const shown = [...variables, 'AWS_SECRET_ACCESS_KEY'];
    canopy.install(agent, `echo "got ${shown.map((name) => `\${${name}:-no}`).join(' ')} end"; exec cat`);
    const env = Object.fromEntries(shown.map((name) => [name, 'yes']));
    await canopy.run(['new', pane, '--no-worktree', '--agent', agent, ...flags], { env });
    await canopy.captured(pane, / end/);
    return /got (.*) end/.exec(await canopy.run(['capture', pane]))[1];
  }

  for (const [agent, variables] of Object.entries({ claude: names, twin: names.map(renamed) })) {
    expect(await inherited(agent, variables), agent).toBe('yes yes yes no no yes');
    expect(await inherited(agent, variables, '--account', 'work'), agent).toBe('no no no no no no');
  }
});

test('a variable that an account resets must be a plain name', () => {
  const { error } = agentConfigSchema.safeParse({ state_variables: ['MY HOME'] });
  expect(error.issues[0].message).toMatch(/exact name of a variable/);
});
