import { paneSurface } from '../../../layout/tree.ts';
import type { PaneSummary, PaneView, ProjectSummary, View, WorktreeView } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { stateLook } from '../../core/chrome/states.ts';
import { projectSummaries } from '../../core/summaries.ts';
import type { PickerItem } from '../../widgets/picker.ts';

/** A pane, a parked worktree, another project, or during a search, a pane of another project. */
export interface SidebarEntry {
  key: string;
  pane?: PaneView | undefined;
  worktree?: WorktreeView | undefined;
  project?: ProjectSummary;
  member?: PaneSummary;
}

/** Each worktree's panes are together, in the order in which they came. Parked worktrees follow, and then the other projects. */
export function sidebarEntries({ panes, worktrees, otherProjects }: View, searching = false): SidebarEntry[] {
  const inUse = [...new Set(panes.map(({ worktree }) => worktree))];
  const cards = inUse.flatMap((name) => {
    const worktree = worktrees.find((one) => one.name === name);
    const members = panes.filter((pane) => pane.worktree === name);
    return members.map((pane) => ({ key: paneSurface(pane.id), pane, worktree }));
  });
  const parked = worktrees.filter(({ name }) => !inUse.includes(name));
  const elsewhere = otherProjects.flatMap((project) => [
    { key: `project:${project.root}`, project },
    ...(searching ? project.members : []).map((member) => ({ key: `${project.root}\0${member.id}`, project, member })),
  ]);
  return [...cards, ...parked.map((worktree) => ({ key: `worktree:${worktree.name}`, worktree })), ...elsewhere];
}

/** The words by which a search finds an entry. */
export function searchText({ pane, worktree, project, member }: SidebarEntry): string {
  const { name, task, program, worktree: place } = pane ?? member ?? {};
  return [name, task, program, place, worktree?.name, worktree?.branch, worktree?.task, project?.name].join(' ');
}

export function openEntry(
  { host }: App,
  { pane, member, worktree, project }: SidebarEntry,
): Promise<unknown> | undefined {
  const id = (pane ?? member)?.id;
  if (id) return host.request('pane.focus', { pane: id });
  if (worktree) return host.request('pane.reopen', { worktree: worktree.name });
  return project && host.request('client.project', { directory: project.root });
}

/** Every pane of every project, for a picker that finds one by its name or its task. */
export function paneItems(app: App): PickerItem[] {
  return projectSummaries(app.view).flatMap((project, index) =>
    project.members.map((member) => ({
      label: member.name,
      detail: [index > 0 && project.name, member.task ?? member.program].filter(Boolean).join(' · '),
      aside: `${stateLook(member).mark} ${stateLook(member).word}`,
      choose: () => openEntry(app, { key: member.id, project, member }),
    })),
  );
}
