import { hostname } from 'node:os';
import { sidebarBeside } from '../../../layout/rect.ts';
import type { Tab } from '../../../layout/tab.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import type { ProjectSummary, ProjectView, View } from '../../../protocol/view.ts';
import type { Host } from '../host.ts';
import { paneView } from '../panes/describe.ts';
import type { Project } from '../projects/project.ts';
import type { AttachedClient } from './attached-client.ts';

const MACHINE = hostname().replace(/\..*/, '');

function projectView({ root, name, isRepository, panes }: Project): ProjectView {
  const count = (state: string) => panes.filter((pane) => shownState(pane) === state).length;
  return { root, name, isRepository, panes: panes.length, waiting: count('waiting'), done: count('done') };
}

function projectSummary(project: Project): ProjectSummary {
  return {
    ...projectView(project),
    members: project.panes
      .map(paneView)
      .map(({ usage, badges, colour, marked, account, sandbox, ...summary }) => summary),
    news: project.worktrees.flatMap(({ name, pr }) => (pr?.news ? { worktree: name, text: pr.news } : [])),
  };
}

/** The projects that have a pane or a worktree. */
export const projectSummaries = ({ projects }: Host, except?: Project): ProjectSummary[] =>
  [...projects].filter((each) => each !== except && each.panes.length + each.worktrees.length > 0).map(projectSummary);

export function buildView({ project, layout, broadcast, size, looks }: AttachedClient): View {
  const { tab: active } = layout;
  const tiling = active && layout.layOut(active);
  const tabView = (tab: Tab, place: number) => {
    const panes = tab.surfaces.flatMap((surface) => project.paneAt(surface) ?? []);
    return {
      number: looks.firstTab + place,
      name: tab.name ?? (project.paneAt(layout.focusIn(tab)) ?? panes[0])?.name ?? 'review',
      active: tab === active,
      waiting: panes
        .filter((pane) => pane.state === 'waiting')
        .sort((a, b) => a.since - b.since)
        .map(({ name }) => name),
    };
  };
  return {
    project: projectView(project),
    otherProjects: projectSummaries(project.host, project),
    machine: MACHINE,
    area: layout.shownArea,
    sidebar: sidebarBeside(layout.shownArea, size),
    tabs: project.workspace.tabs.map(tabView),
    tiles: tiling?.shown ?? [],
    focused: layout.focused ?? null,
    alone: tiling?.alone ?? null,
    surfaces: active?.surfaces ?? [],
    panes: project.panes.map(paneView),
    worktrees: project.worktrees.map((worktree) => worktree.view()),
    broadcast: broadcast?.view() ?? null,
  };
}
