// Finds the panes and worktrees that the names in a command refer to.

import { UserError } from '../../../store/errors.ts';
import { nearest } from '../../../store/nearest.ts';
import type { Pane } from '../panes/pane.ts';
import type { Project } from './project.ts';
import type { Worktree } from './worktree.ts';

/** A name means a pane of this project; an id works from anywhere. */
export const findPane = (project: Project, target: string): Pane | undefined =>
  project.panes.find((pane) => pane.name === target) ??
  project.host.projects.panes().find((pane) => pane.id === target);

const findWorktree = (project: Project, name: string) => project.worktrees.find((worktree) => worktree.name === name);

function unknown(project: Project, target: string, kind: string, known: { name: string }[]): UserError {
  const meant = nearest(
    target,
    known.map(({ name }) => name),
  );
  return new UserError(
    `There is no ${kind} "${target}" in ${project.name}. ${meant ? `Did you mean "${meant}"?` : '"canopy ls" lists them.'}`,
  );
}

export function paneNamed(project: Project, target: string): Pane {
  const pane = findPane(project, target);
  if (pane) return pane;
  if (!findWorktree(project, target)) throw unknown(project, target, 'pane', project.panes);
  throw new UserError(`The worktree "${target}" has no pane of that name. Open one with "canopy new --in ${target}".`);
}

/** Returns the panes in a comma-separated list, where `all` stands for the project's running agents. */
export function panesNamed(project: Project, list: string): Pane[] {
  const targets = list
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
  const agents = project.panes.filter((pane) => pane.agent && pane.state !== 'exited');
  const panes = new Set(targets.flatMap((target) => (target === 'all' ? agents : paneNamed(project, target))));
  if (panes.size > 0) return [...panes];
  throw new UserError(
    targets.length > 0
      ? `No agent is running in ${project.name}. Name the panes instead, or start one with "canopy new --agent AGENT".`
      : 'Name at least one pane, or "all".',
  );
}

/** Finds a worktree by its own name, or by the name of a pane in it. */
export function worktreeNamed(project: Project, target: string): Worktree {
  const pane = findPane(project, target);
  const worktree = pane ? pane.worktree : findWorktree(project, target);
  if (worktree) return worktree;
  if (pane) throw new UserError(`${pane.name} has no worktree of its own. "canopy new NAME" starts a pane in one.`);
  throw unknown(project, target, 'pane or worktree', [...project.panes, ...project.worktrees]);
}
