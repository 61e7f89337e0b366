// Opens one pane, with its worktree if it needs one. If that fails, nothing is left behind.

import { realpath, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import type { ClientLayout } from '../../../layout/client-layout.ts';
import type { Placement } from '../../../layout/workspace.ts';
import { sameFolderIn } from '../../../panes/checkout-paths.ts';
import { gitTokenAdvice, isGitToken } from '../../../panes/credentials.ts';
import type { Environment } from '../../../panes/environment.ts';
import { UserError } from '../../../store/errors.ts';
import { exists, paths } from '../../../store/paths.ts';
import { isWithin } from '../../../store/within.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { prepareLaunch } from '../../core/panes/launch.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Program } from '../../core/panes/program.ts';
import { createWorktree, holdsStrangersCode } from '../../core/projects/create-worktree.ts';
import { paneName } from '../../core/projects/names.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { nameConversation, prepareResume } from '../restore/index.ts';
import { afterSetup, configForNewWorktree, type SetupOrder, startServices } from '../setup/index.ts';
import { maskedTask } from '../tasks/index.ts';
import type { ParkedAgent } from './parked.ts';

export interface PaneOrder extends SetupOrder {
  name: string | undefined;
  program: Program;
  /** `env` before the `--env` values. */
  userEnv: Environment;
  /** An existing directory, or a worktree to make. */
  where: { cwd: string; worktree: Worktree | undefined } | { base: string | undefined; branch: string | undefined };
  /** Shared by the worktrees that are made together. */
  attemptGroup?: string | undefined;
  /** The closed agent whose conversation the pane goes on with. */
  resumes?: ParkedAgent | undefined;
  placement: Placement;
  /** The layout in which the pane is placed and sized. */
  layout: ClientLayout;
  /** The requester can cancel the order until the pane exists. */
  requester?: Requester;
}

/** Returns the worktree's folder that matches the one that the client is in, or else its top. */
export async function startFolder({ path, name }: Worktree, client: Client | undefined): Promise<string> {
  const folder = client ? await sameFolderIn(path, client.cwd) : path;
  if (folder === path) return path;
  const real = await realpath(folder).catch(() => undefined);
  if (real?.startsWith(`${path}/`) && (await stat(real)).isDirectory()) return real;
  client?.send('notice', {
    text: `${name} has no folder ${relative(path, folder)}, so the pane opens at its top.`,
    tone: 'plain',
  });
  return path;
}

const advisedTokens = stateFor((_: Project) => new Set<string>());

/** An agent paints over the pane's own note, so the client is told. Once for each token is enough. */
function adviseOnGitTokens(project: Project, withheld: string[], client: Client | undefined): void {
  const advised = advisedTokens(project);
  const tokens = withheld.filter(isGitToken);
  if (!client || tokens.every((name) => advised.has(name))) return;
  for (const name of tokens) advised.add(name);
  client.send('notice', { text: gitTokenAdvice(tokens, paths.config), tone: 'plain' });
}

async function startIn(
  project: Project,
  order: PaneOrder,
  name: string,
  cwd: string,
  worktree: Worktree | undefined,
): Promise<Pane> {
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) {
    throw new UserError(`The directory ${cwd} is gone, so nothing can start there.`);
  }
  const prepare = () =>
    prepareLaunch(project.host, order.program, order.env, cwd, { worktree, userEnv: order.userEnv });
  const setsUp = !!worktree?.pendingSetup;
  // The program may be one that the set-up installs. Otherwise a failure is known before any pane shows.
  const launch = setsUp ? undefined : await prepare();
  order.requester?.throwIfCancelled();
  const spec = { name: paneName(project, name, worktree), program: order.program, cwd, worktree };
  const pane = project.addPane(spec, order.placement, order.layout);
  const { resumes } = order;
  if (resumes) pane.update({ conversation: resumes.conversation, task: maskedTask(resumes.task) });
  try {
    await afterSetup(pane, order, async () => {
      if (resumes) {
        (await prepareResume(pane, order, cwd, false))();
        return startServices(pane, order, setsUp);
      }
      // An agent's command line may hold its first prompt.
      if (order.program.command.length > 0 || order.program.args) await pane.input.beforeTurn();
      if (pane.closed) return;
      const ready = launch ?? (await prepare());
      pane.start(ready, nameConversation(pane, ready));
      if (order.program.account === undefined) adviseOnGitTokens(project, ready.withheld, order.client);
      await startServices(pane, order, setsUp);
    });
  } catch (error) {
    project.removePane(pane);
    throw error;
  }
  return pane;
}

/** Agents keep their conversations by directory, so one is resumed where it was held, if that is still there. */
async function folderFor({ resumes }: PaneOrder, { cwd, worktree }: { cwd: string; worktree: Worktree | undefined }) {
  if (!resumes || !worktree) return cwd;
  const isThere = isWithin(resumes.cwd, worktree.path) && (await exists(resumes.cwd));
  return isThere ? resumes.cwd : worktree.path;
}

export async function openPane(project: Project, order: PaneOrder): Promise<Pane> {
  const { program, where, env } = order;
  const name = order.name ?? program.agent ?? program.command[0]?.split('/').at(-1) ?? 'shell';
  if ('cwd' in where) return startIn(project, order, name, await folderFor(order, where), where.worktree);

  const stranger = order.setup !== true && (await holdsStrangersCode(project, [where.branch, where.base]));
  const usualBase =
    (await configForNewWorktree(project, stranger ? { ...order, setup: false } : order)).base || undefined;
  const { worktree, undo } = await createWorktree(
    project,
    { name, env, ...where, usualBase, stranger, program },
    order.requester,
  );
  worktree.attemptGroup = order.attemptGroup;
  try {
    return await startIn(project, order, worktree.name, await startFolder(worktree, order.client), worktree);
  } catch (error) {
    await undo();
    throw error;
  }
}

/** The programs whose panes are being opened. Making a worktree takes a while, and other requests must count them. */
const promised = new Set<Program>();

/** Opens a pane for each program in turn, or refuses them all if that would pass `max_panes`. */
export async function withRoomFor(host: Host, programs: Program[], open: (program: Program) => Promise<void>) {
  const { max_panes: limit } = host.config;
  const others = host.projects.panes().filter(({ program }) => !promised.has(program));
  if (others.length + promised.size + programs.length > limit)
    throw new UserError(`That would be more than ${limit} panes. Close some, or raise max_panes in ${paths.config}.`);
  for (const program of programs) promised.add(program);
  try {
    for (const program of programs) await open(program);
  } finally {
    for (const program of programs) promised.delete(program);
  }
}
