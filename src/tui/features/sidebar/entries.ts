import { paneSurface } from '../../../layout/tree.ts';
import type { PaneSummary, PaneView, WorktreeView } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { stateLook } from '../../core/chrome/states.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import { type ListedProject, projectSummaries } from '../../core/summaries.ts';
import type { PickerItem } from '../../widgets/picker.ts';
import { askForDirectory, openProject } from '../machines/index.ts';

/** A pane, a parked worktree, another project, a machine that has none, or during a search, a pane of another project. */
export interface SidebarEntry {
  key: string;
  pane?: PaneView | undefined;
  worktree?: WorktreeView | undefined;
  /** Set for whatever is not in the project on screen. */
  machine?: KnownMachine;
  project?: ListedProject;
  member?: PaneSummary;
}

/** Each worktree's panes are together, in the order in which they came. Parked worktrees follow, and then the other projects. */
export function sidebarEntries(app: App, searching = false): SidebarEntry[] {
  const { panes, worktrees } = app.view;
  const inUse = [...new Set(panes.map(({ worktree }) => worktree))];
  const cards = inUse.flatMap((name) => {
    const worktree = worktrees.find((one) => one.name === name);
    const members = panes.filter((pane) => pane.worktree === name);
    return members.map((pane) => ({ key: paneSurface(pane.id), pane, worktree }));
  });
  const parked = worktrees.filter(({ name }) => !inUse.includes(name));
  const elsewhere = projectSummaries(app)
    .slice(1)
    .flatMap((project) => {
      const { key, machine, members } = project;
      const found = searching
        ? members.map((member) => ({ key: `${key}\0${member.id}`, machine, project, member }))
        : [];
      return [{ key: `project:${key}`, machine, project }, ...found];
    });
  const bare = app.tui.machines.filter(({ remote, projects }) => remote && projects.length === 0);
  return [
    ...cards,
    ...parked.map((worktree) => ({ key: `worktree:${worktree.name}`, worktree })),
    ...elsewhere,
    ...bare.map((machine) => ({ key: `machine:${machine.name}`, machine })),
  ];
}

/** The words by which a search finds an entry. */
export function searchText({ pane, worktree, machine, project, member }: SidebarEntry): string {
  const { name, task, program, worktree: place } = pane ?? member ?? {};
  const where = project?.label ?? machine?.name;
  return [name, task, program, place, worktree?.name, worktree?.branch, worktree?.task, where].join(' ');
}

export function openEntry(app: App, { pane, member, worktree, machine, project }: SidebarEntry): unknown {
  if (pane) return app.host.request('pane.focus', { pane: pane.id });
  if (worktree) return app.host.request('pane.reopen', { worktree: worktree.name });
  if (!project) return machine && askForDirectory(app, machine);
  const focus = member && (({ host }: App) => host.request('pane.focus', { pane: member.id }));
  return openProject(app, project.machine, project.root, focus);
}

/** Every pane of every project, for a picker that finds one by its name or its task. */
export function paneItems(app: App): PickerItem[] {
  return projectSummaries(app).flatMap((project, index) =>
    project.members.map((member) => ({
      label: member.name,
      detail: [index > 0 && project.label, member.task ?? member.program].filter(Boolean).join(' · '),
      tone: project.machine.isUnreachable ? ('muted' as const) : undefined,
      aside: project.machine.isUnreachable ? 'unreachable' : `${stateLook(member).mark} ${stateLook(member).word}`,
      choose: () => openEntry(app, { key: member.id, project, member }),
    })),
  );
}
