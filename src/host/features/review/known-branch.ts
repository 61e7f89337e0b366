import type { DiffFile } from '../../../protocol/diff.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { checkoutOf } from './checkout.ts';

interface KnownBranch {
  from: string;
  to: string;
  files: DiffFile[];
}

const known = new WeakMap<Worktree, { key: string; branch: Promise<KnownBranch> }>();

/** The branch scope as of the sidebar's last look, with no new scan. It lacks whatever that snapshot left out. */
export async function knownBranch(worktree: Worktree): Promise<KnownBranch | undefined> {
  const { base, summary } = worktree;
  const { tree: to } = summary;
  if (!to) return undefined;
  const key = JSON.stringify([base, summary]);
  const earlier = known.get(worktree);
  if (earlier?.key === key) return earlier.branch;
  const checkout = checkoutOf(worktree);
  const branch = checkout
    .read('branchStart', { base })
    .then(async (from) => ({ from, to, files: await checkout.read('diffFiles', { from, to }) }));
  known.set(worktree, { key, branch });
  branch.catch(() => known.delete(worktree));
  return branch;
}
