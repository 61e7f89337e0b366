// The `[[panes]]` of .canopy.toml: servers and watchers that run beside a worktree's agent.
import { z } from 'zod';
import type { Environment } from '../../../panes/environment.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import { loadProjectConfig, MAX_SERVICES, type Service } from '../../../store/project-config.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import { endProcesses } from '../../core/panes/close.ts';
import { prepareLaunch } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { agentOf } from '../../core/panes/pane-variables.ts';
import type { Program } from '../../core/panes/program.ts';
import { paneName } from '../../core/projects/names.ts';
import type { Project } from '../../core/projects/project.ts';
import { isSandboxed } from '../../core/projects/sandbox.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Client } from '../../core/socket/client.ts';
import type { SetupOrder } from './plan.ts';
import { isTrusted, notTrusted } from './trust.ts';

/** For an agent's pane: the names of the services that start beside it once they are approved. */
const awaitingTrust = carriedFor('services awaiting trust', z.object({ names: z.array(z.string()).default([]) }));

const servicesIn = ({ panes }: Worktree) => panes.filter(({ program }) => program.service);

const inShell = (command: string) => ['/bin/sh', '-c', command];

function warn({ host }: Project, client: Client | undefined, text: string): void {
  if (client && !client.gone.aborted) client.send('notice', { text, tone: 'warning' });
  else host.notify({ text, tone: 'warning' });
}

/** A service's port follows its place in the file, unless the file has changed and another has that port. */
function portOffset(worktree: Worktree, place: number): number {
  const taken = servicesIn(worktree).map(({ program }) => program.service?.portOffset);
  const offsets = [place + 1, ...Array.from({ length: MAX_SERVICES }, (_, index) => index + 1)];
  const free = offsets.find((offset) => !taken.includes(offset));
  if (free === undefined) throw new UserError(`${worktree.name} has no port left. Close one of its servers.`);
  return free;
}

async function open(beside: Pane, worktree: Worktree, { name, command }: Service, place: number): Promise<void> {
  const { project, launch: agentsLaunch, program: agents } = beside;
  const { host, workspace } = project;
  if (!agentsLaunch) return;
  const service = { name, portOffset: 0, filterOf: agentOf(host, agents)?.name ?? null };
  const { account, passed } = agents;
  const program: Program = { agent: null, command: inShell(command), account, passed, service };
  program.sandbox = isSandboxed(worktree);
  const { given, userEnv } = agentsLaunch;
  const launch = await prepareLaunch(host, program, given, worktree.path, { worktree, userEnv });
  if (beside.closed || servicesIn(worktree).some((pane) => pane.program.service?.name === name)) return;
  const limit = host.config.max_panes;
  if (host.projects.panes().length >= limit)
    throw new UserError(`That would be more than ${limit} panes. Close some, or raise max_panes in ${paths.config}.`);
  service.portOffset = portOffset(worktree, place);
  const spec = { name: paneName(project, `${worktree.name}-${name}`, worktree), program, cwd: worktree.path, worktree };
  const layout = beside.layout && workspace.isAttached(beside.layout) ? beside.layout : workspace.latest;
  const pane = project.addPane(spec, { near: beside.surface }, layout);
  try {
    pane.start(launch, []);
  } catch (error) {
    project.removePane(pane);
    throw error;
  }
}

/** Never fails, since the agent is running and must stay. */
async function openAll(beside: Pane, client: Client | undefined, wanted: (name: string) => boolean): Promise<void> {
  const { project, worktree } = beside;
  if (!worktree || worktree.stranger) return;
  const report = (what: string) => (error: unknown) =>
    warn(project, client, `${what} not started beside ${beside.name}. ${messageOf(error)}`);
  const loaded = await loadProjectConfig(worktree.checkout).catch(report('The [[panes]] were'));
  for (const [place, service] of loaded?.config.panes.entries() ?? []) {
    const { name, command } = service;
    if (!wanted(name)) continue;
    if (await isTrusted(project, `panes.${name}`, command)) {
      awaitingTrust(beside).names = awaitingTrust(beside).names.filter((each) => each !== name);
      await open(beside, worktree, service, place).catch(report(`${name} was`));
    } else {
      awaitingTrust(beside).names = [...new Set([...awaitingTrust(beside).names, name])];
      report(`${name} was`)(notTrusted(`panes.${name}`, command));
    }
  }
}

/** A server loads the code in its worktree as that changes, so it must follow whatever writes there into the sandbox. */
async function confineRunning(worktree: Worktree, client: Client | undefined): Promise<void> {
  for (const pane of isSandboxed(worktree) ? servicesIn(worktree) : []) {
    const { launch, program } = pane;
    if (program.sandbox || !launch || !pane.pty) continue;
    await endProcesses(pane);
    try {
      (await prepareService(pane, { env: launch.given, userEnv: launch.userEnv }))();
    } catch (error) {
      pane.markAsleep();
      warn(pane.project, client, `${pane.name} was stopped, as its worktree now has a sandbox. ${messageOf(error)}`);
    }
  }
}

/** Call when a pane's program has started for the first time. `setsUp` says that its worktree had yet to be set up. */
export async function startServices(pane: Pane, { setup, client }: SetupOrder, setsUp: boolean): Promise<void> {
  const { worktree, project } = pane;
  if (!worktree || pane.program.service) return;
  await confineRunning(worktree, client);
  // A second agent brings back no server that the user has closed.
  const isAgent = ({ program, state }: Pane) => state !== 'exited' && agentOf(project.host, program) !== undefined;
  const isOnlyAgent = isAgent(pane) && worktree.panes.filter(isAgent).length === 1;
  if (setup !== false && !worktree.pendingSetup && (setsUp || isOnlyAgent)) await openAll(pane, client, () => true);
}

export async function startApprovedServices(project: Project, client: Client): Promise<void> {
  for (const pane of [...project.panes]) {
    const names = new Set(awaitingTrust(pane).names);
    if (names.size > 0) await openAll(pane, client, (name) => names.has(name));
  }
}

/** Returns the function that starts a service again, with the command that the file has now. Throws if it may not run. */
export async function prepareService(
  pane: Pane,
  { env, userEnv }: { env: Environment; userEnv: Environment },
): Promise<() => void> {
  const { project, worktree, program } = pane;
  const services = worktree ? (await loadProjectConfig(worktree.checkout)).config.panes : [];
  const service = services.find(({ name }) => name === program.service?.name);
  if (!worktree || !service)
    throw new UserError(
      `${pane.name} is no longer among the [[panes]] of .canopy.toml. Put it back, or close the pane.`,
    );
  const name = `panes.${service.name}` as const;
  if (!(await isTrusted(project, name, service.command)))
    throw new UserError(`${pane.name} was not started. ${notTrusted(name, service.command)}`);
  const now = { command: inShell(service.command), sandbox: isSandboxed(worktree) };
  const launch = await prepareLaunch(project.host, { ...program, ...now }, env, worktree.path, { worktree, userEnv });
  return () => {
    Object.assign(program, now);
    pane.emulator.reset({ clear: false });
    pane.start(launch, []);
  };
}
