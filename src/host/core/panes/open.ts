// From a request for a pane to one that runs or is being set up, leaving nothing behind if it fails.
import { stat } from 'node:fs/promises';
import type { Seat } from '../../../layout/seat.ts';
import type { Placement } from '../../../layout/workspace.ts';
import type { Environment } from '../../../panes/environment.ts';
import { Refusal } from '../../../store/refusal.ts';
import { configForNewWorktree, type SetupOrder } from '../../features/setup/plan.ts';
import { afterSetup } from '../../features/setup/run.ts';
import { createWorktree } from '../projects/create-worktree.ts';
import { paneName } from '../projects/names.ts';
import type { Project } from '../projects/project.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Requester } from '../socket/requester.ts';
import { prepareLaunch } from './launch.ts';
import type { Pane } from './pane.ts';
import type { Program } from './program.ts';

export interface PaneOrder extends SetupOrder {
  name: string | undefined;
  program: Program;
  /** `env` before the `--env` values. */
  userEnv: Environment;
  /** An existing directory, or a worktree to make. */
  where: { cwd: string; worktree: Worktree | undefined } | { base: string | undefined; branch: string | undefined };
  placement: Placement;
  /** Lays it out. */
  seat: Seat;
  /** Can cancel it until the pane is there. */
  requester?: Requester;
}

async function startIn(
  project: Project,
  order: PaneOrder,
  name: string,
  cwd: string,
  worktree: Worktree | undefined,
): Promise<Pane> {
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) {
    throw new Refusal(`The directory ${cwd} is gone, so nothing can start there.`);
  }
  const prepare = () =>
    prepareLaunch(project.host, order.program, order.env, cwd, { worktree, userEnv: order.userEnv });
  // The program may be one that the set-up installs. Otherwise a failure is known before any pane shows.
  const launch = worktree?.pendingSetup ? undefined : await prepare();
  order.requester?.throwIfCancelled();
  const spec = { name: paneName(project, name, worktree), program: order.program, cwd, worktree };
  const pane = project.addPane(spec, order.placement, order.seat);
  try {
    await afterSetup(pane, order, async () => {
      // An agent's command line may hold its first prompt.
      if (order.program.command.length > 0) await pane.beforeTurn?.();
      if (project.panes.includes(pane)) pane.start(launch ?? (await prepare()));
    });
  } catch (error) {
    project.removePane(pane);
    throw error;
  }
  return pane;
}

export async function openPane(project: Project, order: PaneOrder): Promise<Pane> {
  const { program, where, env } = order;
  const name = order.name ?? program.agent ?? program.command[0]?.split('/').at(-1) ?? 'shell';
  if ('cwd' in where) return startIn(project, order, name, where.cwd, where.worktree);

  const usualBase = (await configForNewWorktree(project, order)).base || undefined;
  const { worktree, undo } = await createWorktree(
    project,
    { name, env, ...where, usualBase, program },
    order.requester,
  );
  try {
    return await startIn(project, order, worktree.name, worktree.path, worktree);
  } catch (error) {
    await undo();
    throw error;
  }
}
