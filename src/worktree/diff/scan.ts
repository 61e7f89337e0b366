import type { Git } from '../git/runner.ts';
import { inTurn } from '../git/turns.ts';
import { type WorkingTree, workingTree } from '../snapshot/tree.ts';

/** One scan of a worktree at a time, however many readers there are besides the sidebar. */
export const scan = (git: Git): Promise<WorkingTree> => inTurn(git.path, () => workingTree(git));
