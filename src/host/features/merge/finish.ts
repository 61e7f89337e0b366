// Finishes a merge or a rebase whose conflicts the user has resolved.
import type { Stopped } from '../../../protocol/merging.ts';
import type { Result } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { someOf } from '../../../text/words.ts';
import type { Operation } from './operation.ts';

async function finishMerge(operation: Operation): Promise<void> {
  const { tree, parents, message: draft } = await operation.git('planMergeCommit', {});
  await operation.checkFiles(['pre-commit'], tree);
  const commit = await operation.commit({ tree, parents, message: await operation.checkMessage(draft, 'merge', tree) });
  operation.warnings.push(...(await operation.git('concludeMerge', { tree, parents, commit })));
  await operation.announce('post-commit');
}

/** Returns where it has stopped again, if it has. */
async function finishRebase(operation: Operation): Promise<Stopped | null> {
  const wasSandboxed = operation.worktree.program.sandboxBranch !== undefined;
  try {
    const command = await operation.git('continueRebase', { wasSandboxed });
    if (command) await operation.run(command, { title: 'Rebasing', failure: 'The rebase has stopped.' });
    return await operation.git('findStopped', {});
  } catch (error) {
    const stopped = await operation.git('findStopped', {});
    if (stopped?.conflicts.length) return stopped;
    throw error;
  }
}

export async function finish(operation: Operation): Promise<Result<'merge.finish'>> {
  const { worktree, warnings } = operation;
  const found = await operation.git('findStopped', {});
  if (!found) throw new UserError(`${worktree.name} is not in the middle of a merge or a rebase.`);
  const { kind, conflicts } = found;
  if (conflicts.length > 0) throw new UserError(`Resolve ${visibleText(someOf(conflicts))} first.`);
  operation.requireAtRest(`the ${kind}`);
  let stopped: Stopped | null = null;
  if (kind === 'merge') await finishMerge(operation);
  else stopped = await finishRebase(operation);
  if (!stopped) worktree.report({ kind: 'update', text: `finished the ${kind}` });
  await worktree.refresh();
  return { stopped, warnings };
}
