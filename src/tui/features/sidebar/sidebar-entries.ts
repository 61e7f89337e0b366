import { paneSurface } from '../../../layout/tree.ts';
import type { PaneView, ProjectView, View, WorktreeView } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';

/** A pane, a parked worktree, or another project. */
export interface SidebarEntry {
  key: string;
  pane?: PaneView | undefined;
  worktree?: WorktreeView | undefined;
  project?: ProjectView;
}

export function sidebarEntries({ panes, worktrees, otherProjects }: View): SidebarEntry[] {
  const parked = worktrees.filter(({ name }) => !panes.some((pane) => pane.worktree === name));
  return [
    ...panes.map((pane) => ({
      key: paneSurface(pane.id),
      pane,
      worktree: worktrees.find(({ name }) => name === pane.worktree),
    })),
    ...parked.map((worktree) => ({ key: `worktree:${worktree.name}`, worktree })),
    ...otherProjects.map((project) => ({ key: `project:${project.root}`, project })),
  ];
}

export function openEntry({ host }: App, { pane, worktree, project }: SidebarEntry): Promise<unknown> | undefined {
  if (pane) return host.request('pane.focus', { pane: pane.id });
  if (worktree) return host.request('pane.reopen', { worktree: worktree.name });
  return project && host.request('client.project', { directory: project.root });
}
