import type { Placement } from '../../layout/workspace.ts';
import type { CheckedParams } from '../../protocol/requests/index.ts';
import { Refusal } from '../../store/refusal.ts';
import { prepareLaunch } from '../panes/launch.ts';
import { openPane, type PaneOrder } from '../panes/open.ts';
import type { Pane } from '../panes/pane.ts';
import { findPane, worktreeNamed } from '../projects/lookup.ts';
import type { Project } from '../projects/project.ts';
import { queuePrompt } from '../prompts/queue.ts';
import type { Context } from './context.ts';

type NewPane = CheckedParams<'pane.new'>;

function placementFor({ placement }: NewPane, { client }: Context): Placement {
  if (placement === 'auto' || placement === 'tab') return placement;
  const seat = client.viewer?.seat;
  if (!seat?.tab || !seat.focused) return 'auto';
  if (seat.tab.canSplit(seat.focused, placement, seat.area)) return { beside: seat.focused, axis: placement };
  throw new Refusal('There is no room to split this pane. Enlarge it, or open a new tab.');
}

async function whereFor(
  request: NewPane,
  project: Project,
  { client, host }: Context,
): Promise<Pick<PaneOrder, 'where' | 'env'>> {
  const { base, branch } = request;
  const env = { ...client.env, ...request.env };
  if (request.in === undefined && request.worktree && project.isRepository) return { where: { base, branch }, env };
  if (base !== undefined || branch !== undefined) {
    const why = project.isRepository ? 'this pane gets none' : `${project.root} is not in a git repository`;
    throw new Refusal(`A base or branch is for a new worktree, and ${why}. Leave it out.`);
  }
  if (request.in === undefined) {
    // An attached client may have switched to another project since it was started.
    const startedHere =
      !client.viewer || project === (await host.projects.holding(client.cwd, client.env).catch(() => undefined));
    const cwd = startedHere ? client.cwd : project.root;
    return { where: { cwd, worktree: project.worktrees.find(({ path }) => `${cwd}/`.startsWith(`${path}/`)) }, env };
  }
  const pane = findPane(project, request.in);
  if (pane && pane.project !== project)
    throw new Refusal(`${pane.name} is in another project. Run this in ${pane.project.root}.`);
  const worktree = pane ? pane.worktree : worktreeNamed(project, request.in);
  const cwd = worktree?.path ?? pane?.cwd ?? project.root;
  return { where: { cwd, worktree }, env: { ...(pane?.launch?.env ?? client.env), ...request.env } };
}

/** One pane, or one for each of several agents. */
export async function newPanes(request: NewPane, context: Context): Promise<Pane[]> {
  const { host, client } = context;
  const project = await context.project();
  await context.reloadConfig();
  const placement = placementFor(request, context);
  const { where, env } = await whereFor(request, project, context);
  const programs = (request.agents.length > 0 ? request.agents : [null]).map((agent) => ({
    agent,
    command: request.command,
  }));
  // Before anything is made, so that one missing agent of three leaves no worktree. A relative path is only known later.
  if (!/^[^/]+\//.test(request.command[0] ?? '')) {
    for (const program of programs) await prepareLaunch(host, program, env, 'cwd' in where ? where.cwd : project.root);
  }
  const { workspace } = project;
  const panes: Pane[] = [];
  for (const program of programs) {
    const name = programs.length > 1 && request.name ? `${request.name}-${program.agent}` : request.name;
    const seat = client.viewer?.project === project ? client.viewer.seat : workspace.latest;
    const pane = await openPane(project, { name, program, env, where, placement, seat });
    // A pane started from the command line never takes the focus from someone who is attached.
    if (panes.length === 0 && (client.viewer || !workspace.occupied)) seat.focus(pane.surface);
    if (request.prompt) await queuePrompt(pane, request.prompt);
    panes.push(pane);
  }
  host.changed();
  return panes;
}
