import type { App } from '../../core/app.ts';
import { projectSummaries } from '../../core/summaries.ts';
import { type Need, needsOf, paneNeed, visit } from './needs.ts';

/** Repeated presses of one key, which go from each thing that needs the user to the next. */
export class Round {
  /** What the round has been to. These are skipped, so that a question that is left open cannot hide the rest. */
  private visited: Need[] = [];

  constructor(private readonly app: App) {}

  async next(): Promise<void> {
    const { app } = this;
    const projects = projectSummaries(app.view);
    const focused = app.paneAt(app.view.focused ?? '');
    const here = focused && projects[0] && paneNeed(projects[0], focused);
    const last = this.visited.at(-1);
    const isUnderWay = last !== undefined && (last.news !== undefined || last.key === here?.key);
    // After an answer, the longest wait is next again.
    const answered = last?.pane?.state === 'waiting' && last.pane.since !== focused?.since;
    const passed = isUnderWay && !answered ? this.visited : here ? [here] : [];
    const others = needsOf(projects).filter(({ key }) => key !== here?.key);
    const fresh = others.find(({ key }) => !passed.some((need) => need.key === key && need.pane?.state === 'waiting'));
    const staysHere = focused?.state === 'waiting' && this.wouldGrow(others.length === 0, isUnderWay && !answered);
    const next = staysHere ? here : (fresh ?? others[0]);
    this.visited = next ? [...(next === fresh ? passed : []), next] : [];
    if (next) return visit(app, next);
    await app.host.request('attention.leave', {});
    app.say('No other pane needs you.');
  }

  /** The question that has the focus comes first if it is cut off, or if it is the only one and shares the grid. */
  private wouldGrow(isOnlyOne: boolean, wasJustVisited: boolean): boolean {
    const { view } = this.app;
    if (wasJustVisited && view.tiles.length === 1) return false;
    const cutOff = this.app.paneAt(view.focused ?? '')?.dialog?.cutOff ?? false;
    return (cutOff && !wasJustVisited) || (isOnlyOne && view.tiles.length > 1);
  }
}
