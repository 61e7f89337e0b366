import { InvalidArgumentError } from 'commander';
import type { PaneInfo } from '../../protocol/pane-info.ts';
import { type CliCommand, commaList, option } from '../command.ts';

/** Undefined for a name that may have been withheld from the pane that this runs in. */
type Variables = Record<string, string | undefined>;

interface NewOptions {
  agent?: string[];
  prompt?: string;
  base?: string;
  branch?: string;
  worktree: boolean;
  in?: string;
  account?: string;
  sandbox?: boolean;
  setup?: boolean;
  env?: Variables;
}

/** `NAME=VALUE`, or `NAME` alone for its value here, which keeps a secret off the command line. */
function addVariable(text: string, earlier: Variables = {}): Variables {
  const [, name, given] = /^([^=\s]+)(?:=(.*))?$/s.exec(text) ?? [];
  const value = given ?? process.env[name ?? ''];
  if (!name || (value === undefined && !process.env.CANOPY_PANE))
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
    option(
      '--setup',
      'run what would only be offered: the install that a lockfile implies, or the setup of a restored worktree',
    ),
    option('--no-setup', "skip the project's setup command"),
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
    const { agent: agents = [], prompt, base, branch, worktree, account, sandbox, setup } = options;
    const variables = Object.entries(options.env ?? {});
    const env = Object.fromEntries(variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
    const pass = variables.flatMap(([name, value]) => (value === undefined ? name : []));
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
      pass,
      setup,
    };
    const panes = await (await host()).request('pane.new', request);
    return { json: agents.length > 1 ? panes : panes[0], lines: panes.map(started) };
  },
};
