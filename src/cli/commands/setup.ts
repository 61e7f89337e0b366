import { type CheckResult, checkVerdict } from '../../protocol/project-setup.ts';
import { messageOf, Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import { complain, table } from '../output.ts';
import { logCommand } from './log.ts';
import { trustCommand } from './trust.ts';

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

const outputLines = ({ output }: CheckResult) => (output ? output.replaceAll('\t', '    ').split('\n') : []);

const check: CliCommand<{ send?: true; last?: true }> = {
  usage: 'check <pane>',
  summary: "Run the project's check command in a worktree; exit 1 if it fails",
  options: [
    option('--send', "on a failure, hand the output to the worktree's agent"),
    option('--last', 'run nothing and report the latest result; a stale one exits 1'),
  ],
  examples: ['canopy check fix && canopy merge fix', 'canopy check fix --send'],
  async run({ args: [target = ''], options: { send, last }, host }) {
    const connection = await host();
    const result = await connection.request(last ? 'check.get' : 'check.run', { target });
    if (!result) throw new Refusal(`${target} has not been checked yet. Run "canopy check ${target}".`);
    const verdict = `The check of ${result.worktree} ${checkVerdict(result)}.`;
    const good = result.status === 'passed' && !(last && result.stale);
    if (!good) process.exitCode = 1;
    if (!good) complain(verdict);
    if (send && result.status === 'failed') {
      const told = ({ pane }: { pane: string }) => `Queued the failure for ${pane}.`;
      complain(await connection.request('check.send', { target }).then(told, messageOf));
    }
    return { json: result, lines: [...outputLines(result), ...(good ? [verdict] : [])] };
  },
};

export const setupCommands: CliCommand[] = [open, forget, setup, trustCommand, check, logCommand];
