import { userInfo } from 'node:os';
import { recogniseAgent } from '../../../agents/recognise.ts';
import { without } from '../../../panes/credentials.ts';
import { type Environment, PANE_TOKEN } from '../../../panes/environment.ts';
import { findProgram } from '../../../panes/find-program.ts';
import { confine } from '../../../panes/sandbox/sandbox.ts';
import { secrets } from '../../../panes/secrets.ts';
import { withSshAgentLink } from '../../../panes/ssh-agent.ts';
import { nearest } from '../../../store/nearest.ts';
import { expandHome, paths } from '../../../store/paths.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Host } from '../host.ts';
import type { Worktree } from '../projects/worktree.ts';
import { newToken } from '../socket/rights.ts';
import { agentOf, programVariables } from './pane-variables.ts';
import type { Program } from './program.ts';
import { committableBranch, isSandboxed, rememberSandbox } from './sandboxed-worktree.ts';

export interface Launch {
  file: string;
  args: string[];
  /** Never stored: it may hold secrets. */
  env: Environment;
  /** The program itself, where `file` is the sandbox around it. */
  programFile: string;
  /** The environment before the filter and the account. To start the same again, give `prepareLaunch` this. */
  given: Environment;
  /** `given` as it was before the `--env` values, and so what a pane of another account may have of it. */
  userEnv: Environment;
  /** One line for the pane to show first: which variables it did not get, and what else it should know. */
  note: string | undefined;
}

export interface LaunchOptions {
  /** The pane's worktree, which is what a sandbox lets it write. */
  worktree?: Worktree | undefined;
  /** The environment before the `--env` values. */
  userEnv?: Environment;
  /** Changes the arguments, as for a resume. `env` is what the program will get, with its account's HOME. */
  adjustArgs?(args: string[], env: Environment): string[] | Promise<string[]>;
}

function agentNamed(host: Host, name: string) {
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

export const NEEDS_WORKTREE =
  'A sandbox confines a pane to a worktree, and this pane gets none. Start it in one, or without a sandbox (--no-sandbox).';

interface Start extends LaunchOptions {
  command: { file: string; args: string[] };
  holder: 'agent' | 'user';
}

async function contain(host: Host, program: Program, given: Environment, cwd: string, start: Start): Promise<Launch> {
  const { command, holder, worktree, adjustArgs } = start;
  secrets.learn(given);
  const variables = await programVariables(host, program, given);
  const env = { ...(await withSshAgentLink(variables.env)), [PANE_TOKEN]: newToken(holder) };
  const args = (await adjustArgs?.(command.args, env)) ?? command.args;
  const outside = start.userEnv ?? given;
  // With `--env NAME` the account's key was in the client's environment too.
  const accounts = program.account === undefined ? [] : program.passed?.filter((name) => outside[name] === given[name]);
  const userEnv = without(outside, accounts?.filter((name) => name !== 'PATH') ?? []);
  const launch = { file: command.file, args, env, programFile: command.file, given, userEnv, note: variables.note };
  if (!program.sandbox) return launch;
  if (!worktree) throw new Refusal(NEEDS_WORKTREE);
  const branch = await committableBranch(worktree);
  const confined = await confine([command.file, ...args], env, {
    checkout: { path: worktree.path, branch, base: worktree.base },
    cwd,
    userEnv: given,
    agent: agentOf(host, program),
    agents: host.agents,
    writable: host.config.sandbox_writable,
  });
  await rememberSandbox(worktree, branch);
  if (worktree.branch === branch) return { ...launch, ...confined };
  const strayed = `This sandbox can commit only on ${branch}, and its worktree is no longer on that branch.`;
  return { ...launch, ...confined, note: launch.note ? `${launch.note}. ${strayed}` : `canopy: ${strayed}` };
}

/** Works out how to start a program in `cwd`. Every start goes through here. */
export async function prepareLaunch(
  host: Host,
  program: Program,
  given: Environment,
  cwd: string,
  options: LaunchOptions = {},
): Promise<Launch> {
  const command = await findCommand(host, program, given, cwd);
  const isAgent = program.agent !== null || program.sandbox || recogniseAgent([program.command], host.agents.values());
  return contain(host, program, given, cwd, { ...options, command, holder: isAgent ? 'agent' : 'user' });
}

/**
 * For `check` and `teardown`, which run code that the worktree's agent may have edited, and so run as it does.
 * A set-up runs in a pane, whose program it gives last: that pane's account may not be the worktree's.
 */
export function prepareProjectCommand(
  worktree: Worktree,
  shellCommand: string,
  env: Environment,
  { account, passed } = worktree.program,
): Promise<Launch> {
  const sandbox = isSandboxed(worktree);
  const command = { file: '/bin/sh', args: ['-c', shellCommand] };
  const start = { command, holder: 'agent' as const, worktree };
  return contain(worktree.project.host, { ...worktree.program, account, passed, sandbox }, env, worktree.path, start);
}
