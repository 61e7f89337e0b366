import { randomUUID } from 'node:crypto';
import type { Placement } from '../../../layout/workspace.ts';
import { existingHome } from '../../../panes/accounts/accounts.ts';
import { withoutPassed } from '../../../panes/accounts/environment.ts';
import { workingBubblewrap } from '../../../panes/sandbox/bubblewrap.ts';
import { secrets } from '../../../panes/secrets.ts';
import { NO_ACCOUNT } from '../../../protocol/pane-info.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { isWithin } from '../../../store/within.ts';
import type { Host } from '../../core/host.ts';
import { findCommand, NEEDS_WORKTREE } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Program } from '../../core/panes/program.ts';
import { findPane, worktreeNamed } from '../../core/projects/lookup.ts';
import type { Project } from '../../core/projects/project.ts';
import { isSandboxed } from '../../core/projects/sandbox.ts';
import type { Context } from '../../core/socket/context.ts';
import { queuePrompt } from '../prompts/index.ts';
import { splitDirectory, takesArguments } from '../restore/index.ts';
import { untilRunning } from '../setup/index.ts';
import { openPane, type PaneOrder, startFolder, withRoomFor } from './open.ts';
import type { ParkedAgent } from './parked.ts';

type NewPane = CheckedParams<'pane.new'>;

interface Surroundings extends Pick<PaneOrder, 'where' | 'env' | 'userEnv'> {
  /** What runs, or last ran, where `in` points. */
  beside?: Program | undefined;
}

function placementFor({ placement, in: target }: NewPane, project: Project): Placement {
  if (placement === 'tab') return placement;
  const near = target === undefined ? undefined : findPane(project, target);
  return near ? { near: near.surface } : 'auto';
}

const accountFor = ({ account }: NewPane, beside: Program | undefined) =>
  account === NO_ACCOUNT ? undefined : (account ?? beside?.account);

async function whereFor(request: NewPane, project: Project, { client, host }: Context): Promise<Surroundings> {
  const { base, branch } = request;
  const userEnv = client.env;
  const env = { ...userEnv, ...request.env };
  if (request.in === undefined && request.worktree && project.isRepository)
    return { where: { base, branch }, env, userEnv };
  if (base !== undefined || branch !== undefined) {
    const why = project.isRepository ? 'this pane gets none' : `${project.root} is not in a git repository`;
    throw new UserError(`A base or branch is for a new worktree, and ${why}. Leave it out.`);
  }
  if (request.in === undefined) {
    // An attached client may have switched to another project since it was started.
    const startedHere =
      !client.attached || project === (await host.projects.holding(client.cwd, client.env).catch(() => undefined));
    const cwd = startedHere ? client.cwd : project.checkout;
    return {
      where: { cwd, worktree: project.worktrees.find(({ path }) => isWithin(cwd, path)) },
      env,
      userEnv,
    };
  }
  const pane = findPane(project, request.in);
  if (pane && pane.project !== project)
    throw new UserError(`${pane.name} is in another project. Run this in ${pane.project.root}.`);
  const worktree = pane ? pane.worktree : worktreeNamed(project, request.in);
  const isSplit = request.placement === 'cols' || request.placement === 'rows';
  let cwd = pane?.cwd ?? project.checkout;
  if (pane && isSplit) cwd = await splitDirectory(pane);
  else if (worktree) cwd = await startFolder(worktree, client);
  const beside = (pane ?? worktree)?.program;
  const outside = pane?.launch?.userEnv ?? userEnv;
  const sameAccount = accountFor(request, beside) === beside?.account;
  const shared = sameAccount ? (pane?.launch?.given ?? withoutPassed(userEnv, beside)) : outside;
  return { where: { cwd, worktree }, env: { ...shared, ...request.env }, userEnv: outside, beside };
}

/** In a sandboxed worktree, an agent or a command is sandboxed too, as it runs the code there. A shell is not. */
function wantsSandbox(request: NewPane, { where }: Surroundings, host: Host): boolean {
  if (request.sandbox !== undefined) return request.sandbox;
  const isAgent = request.agents.length > 0;
  const worktree = 'cwd' in where ? where.worktree : undefined;
  if (worktree && isSandboxed(worktree) && (isAgent || request.command.length > 0)) return true;
  return host.config.sandbox && (isAgent || !('cwd' in where));
}

/** Returns the command and the added arguments. They are kept apart, so that a change to the agent's config holds. */
function commandFor(agent: string | null, { command, args }: NewPane, host: Host): Pick<Program, 'command' | 'args'> {
  if (args.length === 0) return { command };
  if (agent === null)
    throw new UserError('Arguments are for an agent. Choose one with --agent, or give a whole command after "--".');
  if (command.length > 0) return { command: [...command, ...args] };
  if (takesArguments(host.agents.get(agent)?.command ?? [])) return { command, args };
  throw new UserError(
    `The command of ${agent} is a script that does not hand on arguments. Put "$@" in it, and a name such as "sh" after it.`,
  );
}

/** Refuses before anything is made, so that one missing agent of three leaves no worktree. */
async function programsFor(request: NewPane, surroundings: Surroundings, { host, root }: Project): Promise<Program[]> {
  const { where, env, beside } = surroundings;
  const { agents, command } = request;
  const account = accountFor(request, beside);
  if (account !== undefined) await existingHome(account);
  const sandbox = wantsSandbox(request, surroundings, host);
  if (sandbox && 'cwd' in where && !where.worktree) throw new UserError(NEEDS_WORKTREE);
  if (sandbox) await workingBubblewrap(env, host.config.sandbox_nesting);
  // A key that was passed for one account is not another's.
  const passedBefore = beside?.account === account ? (beside?.passed ?? []) : [];
  const passed = [...new Set([...passedBefore, ...Object.keys(request.env)])];
  const programs = (agents.length > 0 ? agents : [null]).map((agent) => ({
    agent,
    ...commandFor(agent, request, host),
    account,
    sandbox,
    passed,
  }));
  // A relative path cannot be checked until the worktree exists.
  if (!/^[^/]+\//.test(command[0] ?? '')) {
    for (const program of programs) await findCommand(host, program, env, 'cwd' in where ? where.cwd : root);
  }
  return programs;
}

function withPassedValues(request: NewPane, { client }: Context): NewPane {
  const env = { ...request.env };
  for (const name of request.pass ?? []) {
    const value = client.passable[name];
    if (value === undefined) throw new UserError(`${name} is not set. Give it as --env ${name}=VALUE.`);
    env[name] = value;
  }
  return { ...request, env };
}

interface Extras {
  resumes?: ParkedAgent | undefined;
  /** Where the pane goes, if the caller has worked that out. */
  place?: Placement;
  /** Called for each pane before its prompt is queued, and whether or not its set-up gets through. */
  opened?: ((pane: Pane) => Promise<void>) | undefined;
}

/** Opens the pane that was asked for, or one for each of several agents. */
export async function newPanes(
  asked: NewPane,
  context: Context,
  { resumes, place, opened }: Extras = {},
): Promise<Pane[]> {
  const askedAt = performance.now();
  const { host, client, requester } = context;
  const request = withPassedValues(asked, context);
  const project = await context.project();
  await context.reloadConfig();
  const placement = place ?? placementFor(request, project);
  const surroundings = await whereFor(request, project, context);
  const { where, env, userEnv } = surroundings;
  secrets.learn(env);
  const programs = await programsFor(request, surroundings, project);
  if (resumes && programs[0]) programs[0].firstPrompt = resumes.program.firstPrompt;
  const { workspace } = project;
  const panes: Pane[] = [];
  const attemptGroup = programs.length > 1 && !('cwd' in where) ? randomUUID() : undefined;
  await withRoomFor(host, programs, async (program) => {
    const name = programs.length > 1 && request.name ? `${request.name}-${program.agent}` : request.name;
    const layout = client.attached?.project === project ? client.attached.layout : workspace.latest;
    const pane = await openPane(project, {
      name,
      program,
      env,
      userEnv,
      where,
      attemptGroup,
      resumes,
      placement,
      layout,
      setup: request.setup,
      client,
      requester,
    });
    // A pane started from the command line never takes the focus from someone who is attached.
    // A pane that comes up late does not take the focus from someone who has gone on typing, either.
    const mayFocus = client.attached ? client.attached.typedAt < askedAt : !workspace.occupied;
    if (panes.length === 0 && mayFocus) layout.focus(pane.surface);
    await opened?.(pane);
    if (request.prompt) await queuePrompt(pane, request.prompt);
    panes.push(pane);
  });
  host.changed();
  if (!client.attached) await untilRunning(panes, client);
  return panes;
}
