import { userInfo } from 'node:os';
import { recogniseAgent } from '../../../agents/recognise.ts';
import { without } from '../../../panes/credentials.ts';
import { followWorktreeEnvFiles, learnWorktreeEnvFiles, usersEnvFiles } from '../../../panes/env-files.ts';
import { type Environment, PANE_TOKEN } from '../../../panes/environment.ts';
import { findProgram } from '../../../panes/find-program.ts';
import { confine } from '../../../panes/sandbox/sandbox.ts';
import { secrets } from '../../../panes/secrets.ts';
import { withSshAgentLink } from '../../../panes/ssh-agent.ts';
import { UserError } from '../../../store/errors.ts';
import { nearest } from '../../../store/nearest.ts';
import { expandHome, paths } from '../../../store/paths.ts';
import { isWithin } from '../../../store/within.ts';
import type { TerminalCommand } from '../../../worktree/git/runner.ts';
import type { Host } from '../host.ts';
import { confinerFor, isSandboxed, sandboxStore } from '../projects/sandbox.ts';
import type { Worktree } from '../projects/worktree.ts';
import { newToken } from '../socket/rights.ts';
import { agentOf, forWorktree, programVariables } from './pane-variables.ts';
import type { Program } from './program.ts';

export interface Launch {
  file: string;
  args: string[];
  /** The environment is never stored, because it may hold secrets. */
  env: Environment;
  /** The program's own file. It differs from `file` when that is a sandbox around the program. */
  programFile: string;
  /** The environment before the filter and the account. To start the same again, give `prepareLaunch` this. */
  given: Environment;
  /** `given` without the `--env` values. A pane of another account may inherit only this. */
  userEnv: Environment;
  /** The names of the credentials that the program did not get. */
  withheld: string[];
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
  throw new UserError(
    `There is no agent "${name}".${meant ? ` Did you mean "${meant}"?` : ''} Known agents: ${[...host.agents.keys()].join(', ')}. ` +
      `Add your own in ${paths.config}, or run any program with "canopy new NAME -- COMMAND".`,
  );
}

function commandLine(host: Host, { agent, command, args: added = [] }: Program, env: Environment): string[] {
  const [program = '', ...args] = agent === null ? [] : agentNamed(host, agent).command;
  if (command.length > 0) return command;
  if (program) return [expandHome(program), ...args, ...added];
  return [expandHome(host.config.shell ?? (env.SHELL || userInfo().shell || '/bin/sh')), '-l'];
}

/** Returns the program's file and arguments. Throws an error that says why if it cannot be started. */
export async function findCommand(host: Host, program: Program, env: Environment, cwd: string) {
  const [name = '', ...args] = commandLine(host, program, env);
  const file = await findProgram(name, env, cwd);
  if (file) return { file, args };
  const cause = name.includes('/')
    ? `"${name}" is not an executable file (looked from ${cwd})`
    : `"${name}" is not on your PATH`;
  const setting = program.agent === null ? 'shell' : `agents.${program.agent}.command`;
  const hint = program.agent === null ? '' : ' If it is a shell function or alias, "canopy doctor" gives the setting.';
  throw new UserError(
    `${cause}. Install it, or ${program.command.length > 0 ? 'give its full path' : `set ${setting} in ${paths.config}`}.${hint}`,
  );
}

/** Returns the worktree's branch from before its first sandbox. One of an earlier version could move HEAD. */
async function committableBranch(worktree: Worktree): Promise<string> {
  const { program, name } = worktree;
  if (program.sandboxBranch !== undefined) return program.sandboxBranch;
  // A worktree that was not made for a sandbox may have switched branch since it was last scanned.
  if (!program.sandbox) await worktree.refresh();
  if (worktree.branch !== null) return worktree.branch;
  throw new UserError(`A sandbox commits on one branch, and ${name} is on none. Run "git switch -c NAME" there.`);
}

async function rememberSandbox(worktree: Worktree, branch: string): Promise<void> {
  const { program, project } = worktree;
  if (program.sandboxBranch !== undefined) return;
  program.sandboxBranch = branch;
  // A set-up that has yet to succeed would otherwise run the sandbox's code unconfined.
  if (worktree.pendingSetup === 'fresh') worktree.pendingSetup = 'touched';
  await project.save();
}

export const NEEDS_WORKTREE =
  'A sandbox confines a pane to a worktree, and this pane gets none. Start it in one, or without a sandbox (--no-sandbox).';

interface Start extends LaunchOptions {
  /** The given environment, pointed at the worktree. */
  local: Environment;
  command: { file: string; args: string[] };
  holder: 'agent' | 'user';
  isServer?: boolean;
  /** Places that a sandbox shows to this program alone. */
  needs?: { readable: string[]; writable: string[] };
}

/** Learns the credentials in the `.env` files of the project, and of the worktree. */
export async function learnProjectSecrets(host: Host, worktree: Worktree | undefined, cwd: string): Promise<void> {
  const project =
    worktree?.project ?? [...host.projects].find((each) => each.isRepository && isWithin(cwd, each.checkout));
  const worktrees = project?.worktrees.map(({ path }) => path) ?? [];
  // A worktree may have no pane of its own, and any other pane can print its files.
  for (const path of worktrees) followWorktreeEnvFiles(path);
  const searched = project && usersEnvFiles.learnNested((worktree ?? project).checkout, worktrees);
  // The first shell of a large project should not wait for the search. Its scrollback is masked when that ends.
  if (!worktree) return usersEnvFiles.learn(cwd);
  await Promise.all([searched, learnWorktreeEnvFiles(worktree.path)]);
}

async function contain(host: Host, program: Program, given: Environment, cwd: string, start: Start): Promise<Launch> {
  const { command, holder, worktree, adjustArgs, needs } = start;
  await learnProjectSecrets(host, worktree, cwd);
  secrets.learn(given);
  const { env: allowed, withheld, note } = await programVariables(host, program, start.local);
  const env: Environment = {
    ...Object.fromEntries([...host.agents.values()].flatMap(({ paneEnv }) => Object.entries(paneEnv))),
    ...agentOf(host, program)?.env,
    ...(await withSshAgentLink(allowed)),
    [PANE_TOKEN]: newToken(holder),
  };
  const args = (await adjustArgs?.(command.args, env)) ?? command.args;
  const outside = start.userEnv ?? given;
  // With `--env NAME` the account's key was in the client's environment too.
  const accounts = program.account === undefined ? [] : program.passed?.filter((name) => outside[name] === given[name]);
  const userEnv = without(outside, accounts?.filter((name) => name !== 'PATH') ?? []);
  const launch = { file: command.file, args, env, programFile: command.file, given, userEnv, withheld, note };
  if (!program.sandbox) return launch;
  if (!worktree) throw new UserError(NEEDS_WORKTREE);
  const branch = await committableBranch(worktree);
  const { project, path } = worktree;
  const { sandbox_readable: readable, sandbox_writable: writable, sandbox_network: network } = host.config;
  // Git's settings are those of the pane's home, which may be an account's.
  const request = { path, branch, env: { ...given, HOME: env.HOME ?? '' }, confiner: await confinerFor(given) };
  const wasSandboxed = worktree.program.sandboxBranch !== undefined;
  const git = await project.gitAtOnce('prepareSandbox', { ...request, wasSandboxed });
  const confined = await confine([command.file, ...args], env, {
    worktree: path,
    git,
    store: sandboxStore(worktree),
    cwd,
    userEnv: given,
    agent: agentOf(host, program),
    agents: host.agents,
    readable: [...readable, ...(needs?.readable ?? [])],
    writable: [...writable, ...(needs?.writable ?? [])],
    network,
    nesting: host.config.sandbox_nesting,
  });
  await rememberSandbox(worktree, branch);
  host.emit('sandboxPrepared', worktree);
  const remarks = [
    worktree.branch !== git.branch &&
      `Commits come back from this sandbox only on ${git.branch}, and its worktree is not on that branch.`,
    network === 'none' &&
      start.isServer &&
      'With sandbox_network = "none", its port can be reached only from this pane.',
  ]
    .filter(Boolean)
    .join(' ');
  return { ...launch, ...confined, note: remarks ? `${note ? `${note}.` : 'canopy:'} ${remarks}` : note };
}

/** Works out how to start a program in `cwd`. Every start goes through here. */
export async function prepareLaunch(
  host: Host,
  program: Program,
  given: Environment,
  cwd: string,
  options: LaunchOptions = {},
): Promise<Launch> {
  const local = await forWorktree(options.worktree, program, given);
  const command = await findCommand(host, program, local, cwd).catch(async () => {
    const elsewhere = await findCommand(host, program, given, cwd);
    // An agent that is installed in the user's checkout is a tool, and not the code that is being worked on.
    if (program.command.length === 0 || agentOf(host, program)) return elsewhere;
    throw new UserError(
      `${elsewhere.file} belongs to another checkout, and this worktree has none of its own. Install it with a setup command in .canopy.toml, or give its full path.`,
    );
  });
  if (program.service) {
    // It runs code that the agent edits, so it gets that agent's limits, whatever its own command is.
    const limits = { ...program, agent: program.service.filterOf, command: [] };
    return contain(host, limits, given, cwd, { ...options, local, command, holder: 'agent', isServer: true });
  }
  const isAgent = program.agent !== null || program.sandbox || recogniseAgent([program.command], host.agents.values());
  return contain(host, program, given, cwd, { ...options, local, command, holder: isAgent ? 'agent' : 'user' });
}

/**
 * Prepares `check` or `teardown`. They run code that the worktree's agent may have edited, so they get its limits.
 * A set-up passes its pane's program as the last argument, because that pane's account may not be the worktree's.
 */
export async function prepareProjectCommand(
  worktree: Worktree,
  shellCommand: string,
  env: Environment,
  { account, passed } = worktree.program,
): Promise<Launch> {
  const sandbox = isSandboxed(worktree);
  const command = { file: '/bin/sh', args: ['-c', shellCommand] };
  const program = { ...worktree.program, account, passed, sandbox };
  const start = { command, holder: 'agent' as const, worktree, local: await forWorktree(worktree, program, env) };
  return contain(worktree.project.host, program, env, worktree.path, start);
}

/** Puts a git hook in its worktree's sandbox, with the limits of that worktree's agent. */
export async function prepareHook(worktree: Worktree, hook: TerminalCommand, needs: Start['needs']) {
  const start = { command: hook, holder: 'agent' as const, worktree, local: hook.env, needs };
  const program = { ...worktree.program, sandbox: true };
  const { file, args, env } = await contain(worktree.project.host, program, hook.env, hook.cwd, start);
  return { file, args, env };
}
