import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Context } from '../../core/socket/context.ts';
import { isAgent } from '../../core/socket/rights.ts';
import { Operation } from '../merge/index.ts';
import { Connection } from './connection.ts';
import { create, propose } from './create.ts';
import { feedback, threadsIn } from './feedback.ts';
import { merge, previewMerge } from './merge.ts';
import { infoOf, loadRecords, recordOf, saveRecords } from './records.ts';
import { openPullRequest, readIssue, startOnIssue } from './start.ts';
import { checkPullRequests } from './status.ts';
import { watchPullRequests } from './watch.ts';

async function status(target: string | undefined, context: Context) {
  const named = target === undefined ? undefined : await context.worktree(target);
  const forge = await Connection.for(context, named?.project);
  const worktrees = named ? [named] : [...forge.project.worktrees];
  await checkPullRequests(forge, worktrees);
  const found = worktrees.flatMap((worktree) => {
    const record = recordOf(worktree);
    if (record.pr && !isAgent(context)) record.seenHead = record.pr.head;
    return record.pr ? infoOf(worktree, record.pr) : [];
  });
  await saveRecords(forge.project);
  return found;
}

export function register(host: Host): void {
  host.handle('pr.status', ({ worktree }, context) => status(worktree, context));
  host.handle('pr.propose', propose);
  host.handle('pr.create', (order, context) =>
    Operation.start(order, context, (operation) => create(operation, order, context)),
  );
  host.handle('pr.threads', (order, context) => threadsIn(context, order));
  host.handle('pr.feedback', feedback);
  host.handle('pr.mergePreview', previewMerge);
  host.handle('pr.merge', merge);
  host.handle('pr.list', async (_, context) => (await Connection.for(context)).ask('list', 'pullRequests'));
  host.handle('pr.open', async (order, context) => (await openPullRequest(order, context)).map(paneInfo));
  host.handle('issue.list', async (_, context) => (await Connection.for(context)).ask('list', 'issues'));
  host.handle('issue.prompt', readIssue);
  host.handle('issue.start', async (order, context) => (await startOnIssue(order, context)).map(paneInfo));

  host.on('workShown', (worktree, seenTree) => void Object.assign(recordOf(worktree), { seenTree }));
  host.on('pushed', (worktree, seenHead) => void Object.assign(recordOf(worktree), { seenHead }));
  host.hook('projectRestoring', loadRecords);
  host.hook('stopping', () => Promise.all([...host.projects].map(saveRecords)));
  watchPullRequests(host);
}
