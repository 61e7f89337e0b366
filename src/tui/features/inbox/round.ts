import type { App } from '../../core/app.ts';
import { type ListedProject, projectSummaries, reachableProjects } from '../../core/summaries.ts';
import { type Need, needsOf, paneNeed, visit } from './needs.ts';

/** Repeated presses of one key, which go from each thing that needs the user to the next. */
export class Round {
  /** What the round has been to. These are skipped, so that a question that is left open cannot hide the rest. */
  private visited: Need[] = [];
  /** Where it began. A host can only go back to a place of its own. */
  private origin: ListedProject | undefined;

  async next(app: App): Promise<void> {
    const [shown] = projectSummaries(app);
    const focused = app.paneAt(app.view.focused ?? '');
    const here = focused && shown && !app.machine.isUnreachable ? paneNeed(shown, focused) : undefined;
    const last = this.visited.at(-1);
    const isUnderWay = last !== undefined && (last.news !== undefined || last.key === here?.key);
    // After an answer, the longest wait is next again.
    const answered = last?.pane?.state === 'waiting' && last.pane.since !== focused?.since;
    const passed = isUnderWay && !answered ? this.visited : here ? [here] : [];
    const others = needsOf(reachableProjects(app)).filter(({ key }) => key !== here?.key);
    const fresh = others.find(({ key }) => !passed.some((need) => need.key === key && need.pane?.state === 'waiting'));
    const staysHere =
      here?.pane?.state === 'waiting' && this.wouldGrow(app, others.length === 0, isUnderWay && !answered);
    const next = staysHere ? here : (fresh ?? others[0]);
    this.visited = next ? [...(next === fresh ? passed : []), next] : [];
    if (!isUnderWay) this.origin = shown;
    if (next) return visit(app, next);
    const { origin } = this;
    const goesBack = !app.machine.isUnreachable && (await app.host.request('attention.leave', {}));
    if (goesBack && origin && !origin.machine.isOnScreen && origin.machine.host.isConnected)
      await app.tui.goTo(origin.machine, origin.root);
    app.say('No other pane needs you.');
  }

  /** The question that has the focus comes first if it is cut off, or if it is the only one and shares the grid. */
  private wouldGrow(app: App, isOnlyOne: boolean, wasJustVisited: boolean): boolean {
    const { view } = app;
    if (wasJustVisited && view.tiles.length === 1) return false;
    const cutOff = app.paneAt(view.focused ?? '')?.dialog?.cutOff ?? false;
    return (cutOff && !wasJustVisited) || (isOnlyOne && view.tiles.length > 1);
  }
}
