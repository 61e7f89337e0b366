import { InvalidArgumentError } from 'commander';
import type { PaneInfo } from '../../protocol/pane-info.ts';
import { type CliCommand, commaList, option } from '../command.ts';

interface NewOptions {
  agent?: string[];
  prompt?: string;
  base?: string;
  branch?: string;
  worktree: boolean;
  in?: string;
  account?: string;
  sandbox?: boolean;
  env?: Record<string, string>;
}

/** `NAME=VALUE`, or `NAME` alone for its value here, which keeps a secret off the command line. */
function addVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, given] = /^([^=\s]+)(?:=(.*))?$/s.exec(text) ?? [];
  const value = given ?? process.env[name ?? ''];
  if (!name || value === undefined)
    throw new InvalidArgumentError('Give NAME=VALUE, or the name of a variable that is set.');
  return { ...earlier, [name]: value };
}

const started = ({ id, name, cwd, branch }: PaneInfo) =>
  `Started ${name} (${id}) in ${cwd}${branch ? ` on ${branch}` : ''}`;

export const newCommand: CliCommand<NewOptions> = {
  usage: 'new [name]',
  summary: 'Start an agent, a command or a shell in a new worktree',
  takesCommandLine: true,
  options: [
    option('--agent <names>', 'the agent; several, with commas, get a worktree each').argParser(commaList),
    option('--prompt <text>', 'its first prompt, sent when it is ready'),
    option('--base <ref>', "what to branch from (default: the main checkout's branch)"),
    option('--branch <name>', 'the branch to make or check out'),
    option('--no-worktree', 'run in the current directory'),
    option('--in <pane>', "share a pane's or worktree's directory, account and environment").conflicts([
      'base',
      'branch',
    ]),
    option(
      '--env <name=value>',
      'set a variable, or with a name alone let a withheld one through; repeatable',
    ).argParser(addVariable),
    option('--account <name>', 'run in that account\'s home; "default" is your own'),
    option('--sandbox', 'confine it to its worktree (Linux, with bubblewrap)'),
    option('--no-sandbox', 'do not, whatever the config says'),
  ],
  examples: [
    'canopy new fix --agent claude --prompt "Fix the failing test"',
    'canopy new try --agent claude,codex,gemini',
    'canopy new server --in fix -- npm run dev',
  ],
  async run({ args: [name], rest, options, host }) {
    const { agent: agents = [], prompt, base, branch, worktree, env, account, sandbox } = options;
    const request = {
      name,
      agents,
      command: rest,
      prompt,
      base,
      branch,
      worktree,
      in: options.in,
      env,
      account,
      sandbox,
    };
    const panes = await (await host()).request('pane.new', request);
    return { json: agents.length > 1 ? panes : panes[0], lines: panes.map(started) };
  },
};
