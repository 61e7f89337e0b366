import { userInfo } from 'node:os';
import { BELONGINGS, keysOf } from '../../agents/belongings.ts';
import { withholdCredentials } from '../../panes/credentials.ts';
import type { Environment } from '../../panes/environment.ts';
import { findProgram } from '../../panes/find-program.ts';
import { withSshAgentLink } from '../../panes/ssh-agent.ts';
import { nearest } from '../../store/nearest.ts';
import { expandHome, paths } from '../../store/paths.ts';
import { Refusal } from '../../store/refusal.ts';
import type { Host } from '../host.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Program } from './program.ts';

export interface Launch {
  file: string;
  args: string[];
  /** Never stored: it may hold secrets. */
  env: Environment;
  /** The program itself, where `file` is the sandbox around it. */
  programFile: string;
  /** The environment before the filter and the account. To start the same again, give `prepareLaunch` this. */
  given: Environment;
  /** One line for the pane to show first: which variables it did not get. */
  note: string | undefined;
}

export interface LaunchOptions {
  /** The pane's worktree, which is what a sandbox lets it write. */
  worktree?: Worktree | undefined;
  /** Changes the arguments, as for a resume. `env` is what the program will get, with its account's HOME. */
  adjustArgs?(args: string[], env: Environment): string[] | Promise<string[]>;
}

export function agentNamed(host: Host, name: string) {
  const agent = host.agents.get(name);
  if (agent) return agent;
  const meant = nearest(name, host.agents.keys());
  throw new Refusal(
    `There is no agent "${name}".${meant ? ` Did you mean "${meant}"?` : ''} Known agents: ${[...host.agents.keys()].join(', ')}. ` +
      `Add your own in ${paths.config}, or run any program with "canopy new NAME -- COMMAND".`,
  );
}

function commandLine(host: Host, { agent, command }: Program, env: Environment): string[] {
  const [program = '', ...args] = agent === null ? [] : agentNamed(host, agent).command;
  if (command.length > 0) return command;
  if (program) return [expandHome(program), ...args];
  return [expandHome(host.config.shell ?? (env.SHELL || userInfo().shell || '/bin/sh')), '-l'];
}

/** The program's file and arguments, or a refusal that says why it cannot be started. */
export async function findCommand(host: Host, program: Program, env: Environment, cwd: string) {
  const [name = '', ...args] = commandLine(host, program, env);
  const file = await findProgram(name, env, cwd);
  if (file) return { file, args };
  const cause = name.includes('/')
    ? `"${name}" is not an executable file (looked from ${cwd})`
    : `"${name}" is not on your PATH`;
  const setting = program.agent === null ? 'shell' : `agents.${program.agent}.command`;
  throw new Refusal(
    `${cause}. Install it, or ${program.command.length > 0 ? 'give its full path' : `set ${setting} in ${paths.config}`}.`,
  );
}

/** Works out how to start a program in `cwd`. Every start goes through here. */
export async function prepareLaunch(
  host: Host,
  program: Program,
  given: Environment,
  cwd: string,
  { adjustArgs }: LaunchOptions = {},
): Promise<Launch> {
  const { file, args } = await findCommand(host, program, given, cwd);
  const own = BELONGINGS.get(program.agent ?? '');
  const allowed = [...host.config.pass_env, ...(program.passed ?? []), ...(own ? keysOf(own, given) : [])];
  const { env, withheld } = withholdCredentials(await withSshAgentLink(given), allowed);
  const note =
    withheld.length > 0 ? `canopy withheld ${withheld.join(', ')}; pass with --env NAME or pass_env` : undefined;
  return { file, args: (await adjustArgs?.(args, env)) ?? args, env, programFile: file, given, note };
}

/** For `check` and `teardown`, which run code that the worktree's agent may have edited, and so run as it does. */
export function prepareProjectCommand(worktree: Worktree, shellCommand: string, env: Environment): Promise<Launch> {
  const sandbox = [worktree, ...worktree.panes].some(({ program }) => program.sandbox);
  const program = { ...worktree.program, sandbox, command: ['/bin/sh', '-c', shellCommand] };
  return prepareLaunch(worktree.project.host, program, env, worktree.path, { worktree });
}
