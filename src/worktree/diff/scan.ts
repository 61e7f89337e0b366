import type { Snapshot } from '../../protocol/git-facts.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { inTurn } from '../git/turns.ts';
import { snapshot } from '../snapshot/snapshot.ts';
import { type WorkingTree, workingTree } from '../snapshot/tree.ts';
import { withScanFolder } from '../store/scratch.ts';

/** One scan of a worktree at a time, however many readers there are besides the sidebar. */
export const scan = (git: Git): Promise<WorkingTree> => inTurn(git.path, () => withScanFolder(git, workingTree));

/** For a caller that is outside the checkout's queue. */
export const snapshotInTurn = (where: InWorktree): Promise<Snapshot> => inTurn(where.path, () => snapshot(where));
