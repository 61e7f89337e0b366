import type { MergePreview } from '../../protocol/merging.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { fromRaw } from '../git/raw-path.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { changesBetween, mergeBase, pathsBetween, treeOf } from '../git/trees.ts';
import { hasLanded } from './landed.ts';
import { mergeTrees, requireMergeTree } from './merge-tree.ts';
import { branchTip, clearedCheckout } from './target.ts';
import { readWork, type Work } from './work.ts';

export interface MergePlan {
  preview: MergePreview;
  work: Work;
  /** Where the branch is now. */
  onto: string;
  /** Its tree now, and the one that it is to have. */
  before: string;
  result: string;
}

interface Request extends InProject, InWorktree {
  name: string;
  into: string;
  /** The files that the user has seen. */
  tree?: string | undefined;
}

/** Works out a merge, and refuses one that could not land whole. It writes nothing but objects. */
export async function planMerge(request: Request): Promise<MergePlan> {
  const { name, into } = request;
  const git = await Git.open(request);
  await requireMergeTree(git, 'Merging');
  const [work, onto] = await Promise.all([readWork(git), branchTip(git, into)]);
  const { tree, skipped } = work.files;
  if (request.tree !== undefined && request.tree !== tree) {
    throw new Refusal(`The files of ${name} have changed since you looked, so nothing was merged. Review them again.`);
  }
  if (work.branch === into) throw new Refusal(`${name} is on ${visibleText(into)} itself. Commit there instead.`);
  if (!(await mergeBase(git, onto, work.head))) {
    throw new Refusal(`${name} shares no history with ${visibleText(into)}. Choose another branch with --into.`);
  }

  const before = await treeOf(git, onto);
  const merged = await mergeTrees(git, onto, work.tip);
  // After a squash, later commits on the branch can conflict with work that it already has.
  const isStale = merged.conflicts.length > 0 && (await hasLanded(git, work.tip, onto));
  const { tree: result, conflicts } = isStale ? { tree: before, conflicts: [] } : merged;
  const files = (await pathsBetween(git, onto, result)).length;
  if (conflicts.length === 0 && files > 0) await clearedCheckout(request, into, onto, result);

  const tracked = new Set(await git.records(['ls-files', '-z']));
  const untracked = (await changesBetween(git, work.head, tree))
    .filter(({ path, status }) => status === 'A' && !tracked.has(path))
    .map(({ path }) => fromRaw(path));
  const leftOut = skipped.map(({ path }) => path);
  const messages = await suggestMessages(git, name, into, `${onto}..${work.head}`);
  return { preview: { into, tree, files, untracked, leftOut, conflicts, messages }, work, onto, before, result };
}

async function suggestMessages(git: Git, name: string, into: string, range: string) {
  const listing = await git.text(['log', '-z', '--no-merges', '--reverse', '-50', '--format=%B', range, '--']);
  const commits = listing.split('\0').filter((message) => message.trim() !== '');
  const merge = `Merge ${name} into ${into}`;
  const subjects = commits.map((message) => `* ${message.trim().split('\n')[0]}`).join('\n');
  return { merge, squash: (commits.length === 1 ? (commits[0] ?? '') : `${merge}\n\n${subjects}`).trim() };
}
