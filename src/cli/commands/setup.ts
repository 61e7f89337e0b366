import { type CliCommand, option } from '../command.ts';
import { table } from '../output.ts';

interface OpenOptions {
  agent?: string;
  prompt?: string;
  setup?: boolean;
}

const open: CliCommand<OpenOptions> = {
  usage: 'open [branch-or-path]',
  summary: 'Start a pane on a branch or in a worktree that exists; with no argument, list them',
  takesCommandLine: true,
  options: [
    option('--agent <name>', 'the agent (default: a shell)'),
    option('--prompt <text>', 'its first prompt, sent when it is ready'),
    option('--setup', 'with no setup command configured, run the install that the lockfile implies'),
    option('--no-setup', "skip the project's setup command"),
  ],
  examples: ['canopy open origin/fix-login --agent claude', 'canopy open ../old-worktree'],
  async run({ args: [what], rest: command, options: { agent, prompt, setup }, host, misuse }) {
    if (what === undefined) {
      if (agent || prompt || command.length > 0) misuse('name the branch or worktree. "canopy open" lists them.');
      const found = await (await host()).request('worktree.openable', {});
      const rows = found.map(({ branch, path, remote }) => [remote ?? branch ?? '(detached)', path ?? '-']);
      const lines =
        rows.length > 0 ? await table([['BRANCH', 'WORKTREE'], ...rows]) : ['There is nothing else to open.'];
      return { json: found, lines };
    }
    const panes = await (await host()).request('worktree.open', { what, agent, command, prompt, setup });
    return { json: panes[0], lines: panes.map(({ name, id, cwd }) => `Started ${name} (${id}) in ${cwd}`) };
  },
};

const forget: CliCommand = {
  usage: 'forget <worktree>',
  summary: 'Stop listing a worktree that canopy opened and did not make; its files stay',
  examples: ['canopy forget old-worktree'],
  async run({ args: [worktree = ''], host }) {
    const forgotten = await (await host()).request('worktree.forget', { worktree });
    return { json: forgotten, lines: [`Forgot ${forgotten.name}. Its files stay in ${forgotten.path}.`] };
  },
};

const setup: CliCommand<{ skip?: true }> = {
  usage: 'setup <pane>',
  summary: 'Try again a setup that failed or stalled, and return once the pane runs',
  options: [option('--skip', 'go on without the step that failed')],
  examples: ['canopy setup fix', 'canopy setup fix --skip'],
  async run({ args: [name = ''], options: { skip }, host }) {
    const pane = await (await host()).request('setup.answer', { pane: name, answer: skip ? 'skip' : 'retry' });
    return { json: pane, lines: [`Started ${pane.name} (${pane.id}) in ${pane.cwd}`] };
  },
};

export const setupCommands: CliCommand[] = [open, forget, setup];
