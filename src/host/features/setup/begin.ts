// Decides whether a pane has to wait for its worktree's set-up, and begins that.

import { messageOf } from '../../../store/errors.ts';
import type { RemainingSteps } from '../../../worktree/lifecycle/remaining.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { includePatterns, planCommand, type SetupOrder } from './plan.ts';
import { progressOf, type SetupUnderWay } from './progress.ts';
import { setupOf } from './question.ts';
import { acceptStranger, markSetUp, remainingIn, SetupRun } from './run.ts';
import { notAccepted } from './trust.ts';

export const isSettingUp = (pane: Pane): boolean => setupOf(pane).running ?? false;

async function hasSteps(worktree: Worktree, order: SetupOrder, hasWork: boolean): Promise<boolean> {
  const plan = await planCommand(worktree, order, hasWork);
  if (plan.kind === 'mention') {
    const text = plan.lockfiles
      ? `No setup is configured, and nothing was installed for ${plan.lockfiles}. To do it here: canopy new --in ${worktree.name} -- sh -c '${plan.command}'\n` +
        `Next time add --setup, or put setup = "${plan.command}" in .canopy.toml (setup = "" ends this note).`
      : `${worktree.name} may lack its dependencies. As it has work in it, its setup was not run again unasked: ${plan.command}`;
    order.client?.send('notice', { text, tone: 'plain' });
  }
  return !['none', 'mention'].includes(plan.kind) || (await includePatterns(worktree)).length > 0;
}

/**
 * Calls `start`, which starts the pane's program. If its worktree has yet to be set up, this returns at once and
 * `start` is called after. A second shell never waits: it is how a failed set-up is looked into.
 */
export async function afterSetup(pane: Pane, order: SetupOrder, start: () => Promise<unknown>): Promise<void> {
  const { worktree } = pane;
  const isAccepted = worktree?.stranger && order.setup === true;
  if (isAccepted) acceptStranger(worktree);
  const isSecondShell = pane.isShell && worktree?.panes[0] !== pane && !isAccepted;
  if (!worktree?.pendingSetup || worktree.panes.some(isSettingUp) || isSecondShell) {
    await start();
    return;
  }
  const hasWork = worktree.pendingSetup === 'touched';
  if (worktree.stranger) {
    if (order.client?.attached && order.setup === undefined)
      return begin(pane, worktree, order, fromTheStart(order, hasWork), start);
    if (order.setup === undefined)
      order.client?.send('notice', { text: `It was not set up. ${notAccepted(worktree)}`, tone: 'warning' });
    return void (await start());
  }
  setupOf(pane).running = true;
  const remaining = await remainingIn(worktree, order, hasWork).catch((error) => {
    order.client?.send('notice', {
      text: `Submodules and hooks were not set up. ${messageOf(error)}`,
      tone: 'warning',
    });
    return undefined;
  });
  const isComplete = !remaining?.submodules && !remaining?.hooksFolder && !remaining?.postCheckout;
  // A file that cannot be read is met again as a step, where it can be retried.
  if (!(await hasSteps(worktree, order, hasWork).catch(() => true)) && isComplete) {
    setupOf(pane).running = false;
    markSetUp(worktree);
    await start();
    return;
  }
  begin(pane, worktree, order, fromTheStart(order, hasWork, remaining), start);
}

function fromTheStart(
  { env, userEnv, setup }: SetupOrder,
  hasWork: boolean,
  remaining?: RemainingSteps,
): SetupUnderWay {
  return { order: { env, userEnv, setup }, hasWork, remaining, steps: 0, hookCommands: 0 };
}

/** Goes on with a set-up that the last host was running in the pane, if it was. */
export function resumeSetup(pane: Pane, start: (order: SetupOrder) => Promise<unknown>): void {
  const { run } = progressOf(pane);
  if (run && pane.worktree && !pane.monitor) begin(pane, pane.worktree, run.order, run, () => start(run.order));
}

function begin(
  pane: Pane,
  worktree: Worktree,
  order: SetupOrder,
  underWay: SetupUnderWay,
  start: () => Promise<unknown>,
) {
  setupOf(pane).running = true;
  progressOf(pane).run = underWay;
  pane.markStarting();
  void pane.project.host.ready
    .then(() => new SetupRun(pane, worktree, { ...order }, underWay).run(start))
    .catch(log)
    .finally(() => {
      setupOf(pane).running = false;
      progressOf(pane).run = undefined;
      pane.recheck();
    });
}
