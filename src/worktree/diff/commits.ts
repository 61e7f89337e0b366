import type { BranchCommit } from '../../protocol/diff.ts';
import { currentBranch, emptyTree, olderThan } from '../git/objects.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { mergeBase, treeOf } from '../git/trees.ts';
import { notPushed } from '../merge/commits.ts';
import { mergeTrees } from '../merge/merge-tree.ts';
import { openToLook } from '../open.ts';
import { hasRemote, outside } from '../remote/upstream.ts';
import { startOfWork } from './range.ts';

const MOST_COMMITS = 1000;

/** A merge is compared with what git makes of its parents, so that its diff is the resolution and not the base's work. */
async function treeBefore(git: Git, [first, second, third]: string[], trees: Map<string, string>): Promise<string> {
  if (!first) return emptyTree(git);
  const remerges = second && !third && !(await olderThan(git, 38)) && (await mergeBase(git, first, second));
  if (remerges) return (await mergeTrees(git, first, second)).tree;
  return trees.get(first) ?? treeOf(git, first);
}

/** The worktree's own commits, the oldest first. */
export async function branchCommits(request: InWorktree & { base: string }): Promise<BranchCommit[]> {
  const git = await openToLook(request);
  const { found } = await startOfWork(git, request.base);
  if (!found) return [];
  const { head, base } = found;
  const options = [
    '--topo-order',
    '--reverse',
    `-${MOST_COMMITS}`,
    '--encoding=UTF-8',
    '--format=%H%x00%T%x00%P%x00%an%x00%s',
  ];
  const rows = (await git.lines(['log', ...options, head, `^${base.fork}`, ...outside(base), '--'])).map((line) => {
    const [id = '', to = '', parents = '', author = '', subject = ''] = line.split('\0');
    return { id, to, parents: parents.split(' '), author, subject };
  });
  const trees = new Map(rows.map(({ id, to }) => [id, to]));
  const local = hasRemote(git) ? await notPushed(git, [...trees.keys()], await currentBranch(git)) : [];
  const commits: BranchCommit[] = [];
  for (const { parents, ...commit } of rows) {
    const from = await treeBefore(git, parents, trees);
    commits.push({ ...commit, from, isMerge: parents.length > 1, unpushed: local.includes(commit.id) });
  }
  return commits;
}
