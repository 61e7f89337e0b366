import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { needsProgram } from '../support/needs.js';
import { checkout } from '../support/repo.js';

test.for([
  ['bash', 'a function', '.bashrc', 'claude() { command claude --wrapped "$@"; }'],
  ['zsh', 'an alias', '.zshrc', "alias claude='claude --wrapped'"],
  ['fish', 'a function', '.config/fish/config.fish', 'function claude; command claude --wrapped $argv; end'],
])(
  'doctor notices that %s wraps an agent in %s, and its config line uses that',
  async ([shell, kind, file, text], { canopy, skip }) => {
    const env = { SHELL: needsProgram({ skip }, shell), GH_TOKEN: 'hush' };
    // Without the last folder, fish would start to build completions from every manual page.
    checkout(canopy.home).write({ [file]: `${text}\n`, '.local/share/fish/generated_completions/none': '' });
    canopy.install('claude', 'echo "got $*"; exec cat');
    const { checks } = await canopy.json(['doctor'], { env });
    const wrappers = checks.filter(({ config }) => config);
    expect(wrappers.map(({ detail }) => detail)).toEqual([expect.stringContaining(`wraps claude in ${kind}`)]);
    expect(checks.find(({ check }) => check === 'tokens').detail).toContain('pass_env = ["GH_TOKEN"]');
    canopy.configure(wrappers[0].config.join('\n'));
    await canopy.run(['new', 'a', '--no-worktree', '--agent', 'claude'], { env });
    await canopy.captured('a', /got --wrapped --session-id \w+/);
  },
);

test("an agent gets its table's variables unless they are set, and Cline no shared hub", async ({ canopy }) => {
  canopy.install('cline', 'echo "got $CLINE_HUB_DISCOVERY_PATH $ONE $TWO"; sleep 60');
  canopy.configure('[agents.cline]\nenv = { ONE = "table", TWO = "table" }');
  await canopy.run(['new', 'fix', '--no-worktree', '--agent', 'cline', '--env', 'TWO=mine']);
  await canopy.captured('fix', /got \/dev\/null\/hub.json table mine/);
});

test('a Cline or a Codex that is typed into a shell keeps out of the shared daemon too', async ({ canopy }) => {
  const script = `echo "got $CLINE_HUB_DISCOVERY_PATH, [\${CODEX_EXEC_SERVER_URL-unset}] $ONE"`;
  canopy.install('typed', script);
  await canopy.run(['new', 'one', '--no-worktree']);
  await canopy.run(['send', 'one', 'typed']);
  await canopy.captured('one', /got \/dev\/null\/hub.json, \[\]/);

  canopy.configure('[agents.codex]\npane_env = { ONE = "table" }');
  await canopy.run(['new', 'two', '--no-worktree', '--env', 'CLINE_HUB_DISCOVERY_PATH=mine', '--', 'typed']);
  await canopy.captured('two', /got mine, \[\] table/);
});
