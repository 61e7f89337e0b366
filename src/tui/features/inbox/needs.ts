import { shownState } from '../../../protocol/pane-info.ts';
import type { PaneSummary, ProjectSummary } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import type { ListedProject } from '../../core/summaries.ts';

/** Something that needs the user: a pane that is waiting or done, or the news of a worktree's pull request. */
export interface Need {
  key: string;
  project: ListedProject;
  pane?: PaneSummary;
  news?: ProjectSummary['news'][number];
}

export const paneNeed = (project: ListedProject, pane: PaneSummary): Need => ({
  key: `${project.key}\0pane ${pane.id}`,
  project,
  pane,
});

/**
 * Returns the panes that are waiting, longest first, then the pull requests with news, then the panes that are done.
 * Those of an unreachable machine come last.
 */
export function needsOf(projects: ListedProject[]): Need[] {
  const panes = projects
    .flatMap((project) => project.members.map((pane) => ({ ...paneNeed(project, pane), pane })))
    .sort((a, b) => a.pane.since - b.pane.since);
  const inState = (state: string) => panes.filter(({ pane }) => shownState(pane) === state);
  const pullRequests = projects.flatMap((project) =>
    project.news.map((news) => ({ key: `${project.key}\0worktree ${news.worktree}`, project, news })),
  );
  const needs = [...inState('waiting'), ...pullRequests, ...inState('done')];
  return needs.sort((a, b) => Number(a.project.machine.isUnreachable) - Number(b.project.machine.isUnreachable));
}

/** How the host is told which need is meant. */
export const addressOf = ({ project, pane, news }: Need) => ({
  root: project.root,
  ...(pane ? { pane: pane.id } : { worktree: news?.worktree }),
});

/** Goes to a pane, or to a pull request's worktree. One that is parked is chosen in the sidebar. */
export async function visit({ tui }: App, need: Need): Promise<void> {
  const from = tui.current;
  let hasPane = false;
  const app = await tui.goTo(need.project.machine, need.project.root, async ({ host, machine }) => {
    hasPane = await host.request('attention.visit', addressOf(need));
    // The machine that is left gets its layout back, as at the end of a round.
    if (machine !== from && from.isOnScreen) from.host.tell('attention.leave', {});
  });
  const { news } = need;
  if (!news) return;
  if (!hasPane) app.run('sidebar', { argument: `worktree:${news.worktree}` });
  const review = app.keymap.hints({ review: 'shows it in review.' }, true).flat();
  app.say([`${news.worktree} ${news.text}.`, ...review].join(' '), 'warning');
}
