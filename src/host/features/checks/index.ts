import type { Host } from '../../core/host.ts';
import { findPane } from '../../core/projects/lookup.ts';
import { followChecks } from './results.ts';
import { currentCheck, ownOutput, runCheck, sendFailure, stopCheck } from './run.ts';

export { lookAtSubmodules, savedCheck } from './results.ts';

export function register(host: Host): void {
  host.handle('check.run', async ({ target }, context) => runCheck(await context.worktree(target), context.client));
  host.handle('check.output', async ({ target }, context) => ownOutput(await context.worktree(target), context.client));
  host.handle('check.get', async ({ target }, context) => currentCheck(await context.worktree(target)));
  host.handle('check.stop', async ({ target }, context) => stopCheck(await context.worktree(target)));
  host.handle('check.send', async ({ target }, context) => {
    const worktree = await context.worktree(target);
    return { pane: (await sendFailure(worktree, findPane(worktree.project, target))).name };
  });

  followChecks(host);
}
