import type { MergePreview } from '../../protocol/merging.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { withMutex } from '../git/mutex.ts';
import { readBlob } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git, InProject, InWorktree } from '../git/runner.ts';
import { changesBetween, pathsBetween, treeOf } from '../git/trees.ts';
import { openToPlan, type Previewable } from '../open.ts';
import { droppedCommits, forkPoint } from './base.ts';
import { describeCommits } from './commits.ts';
import { requireNoneBehind } from './follow-submodules.ts';
import { hasLanded, mergeSinceFork, requireMergeTree } from './merge-tree.ts';
import { branchTip, clearedCheckout } from './target.ts';
import { explainLeftOut, leftOutOf, readWork, type Work } from './work.ts';

export interface MergePlan {
  preview: Omit<MergePreview, 'blockers' | 'notes'>;
  work: Work;
  /** Where the branch is now. */
  onto: string;
  /** The last commit that the worktree has from it. */
  fork: string;
  /** Its tree now, and the one that it is to have. */
  before: string;
  result: string;
  whyLeftOut: string | null;
  /** Commits in the worktree's history that the branch has dropped, and that a merge commit would bring back. */
  dropped: string[];
}

interface Request extends InProject, InWorktree, Previewable {
  name: string;
  into: string;
  /** The files that the user has seen. */
  tree?: string | undefined;
}

/** The middle marker is left out: a row of `=` also underlines a heading. */
const MARKER = /^(<{7,}|>{7,})(?: [^\n]*|\r?)$/gm;

/** A longer marker, as `conflict-marker-size` makes them, counts only in a pair. Alone, it is somebody's decoration. */
function markersIn(text: string): number {
  const found = Array.from(text.matchAll(MARKER), ([, signs = '']) => signs);
  const partner = (signs: string) => (signs.startsWith('<') ? '>' : '<').repeat(signs.length);
  const kinds = new Set(found);
  return found.filter((signs) => signs.length === 7 || kinds.has(partner(signs))).length;
}

/** The files that have more conflict markers in one tree than they had in another. */
async function addedMarkers(git: Git, from: string, to: string): Promise<string[]> {
  // With `--text`, since a lockfile is often marked as binary, and conflicts like any other.
  const options = ['-r', '-z', '--raw', '--no-abbrev', '-M', '--text', '--diff-filter=d', '-G^(<<<<<<<|>>>>>>>)'];
  const records = (await git.records(['diff-tree', ...options, from, to, '--'])).values();
  const count = async (blob = '') =>
    /[^0]/.test(blob) ? markersIn((await readBlob(git, blob)).toString('latin1')) : 0;
  const files: string[] = [];
  for (const record of records) {
    const [, , before, after, status = ''] = record.split(' ');
    if (status.startsWith('R')) records.next();
    const path = records.next().value ?? '';
    if ((await count(after)) > (await count(before))) files.push(fromRaw(path));
  }
  return files;
}

/** Works out a merge, and refuses one that could not land whole. It writes nothing but objects. */
export async function planMerge(request: Request): Promise<MergePlan> {
  const { name, into } = request;
  const git = await openToPlan(request);
  await requireMergeTree(git, 'Merging');
  const [work, onto] = await Promise.all([readWork(git), branchTip(git, into)]);
  const { tree } = work.files;
  if (request.tree !== undefined && request.tree !== tree) {
    throw new UserError(
      `The files of ${name} have changed since you looked, so nothing was merged. Review them again.`,
    );
  }
  if (work.branch === into) throw new UserError(`${name} is on ${visibleText(into)} itself. Commit there instead.`);
  await requireNoneBehind(request, git, work);
  const target = { name: into, tip: onto };
  const [{ fork, rewritten }, dropped] = await Promise.all([
    forkPoint(git, target, [work.head]),
    droppedCommits(git, target, work.head),
  ]);
  if (!fork)
    throw new UserError(`${name} shares no history with ${visibleText(into)}. Choose another branch with --into.`);
  const base = { tip: onto, fork, rewritten };

  const before = await treeOf(git, onto);
  const merged = await mergeSinceFork(git, onto, work.tip, base);
  // After a squash, later commits on the branch can conflict with work that it already has.
  const isStale = merged.conflicts.length > 0 && (await hasLanded(git, work.tip, base));
  const { tree: result, conflicts } = isStale ? { tree: before, conflicts: [] } : merged;
  const files = (await pathsBetween(git, onto, result)).length;
  if (conflicts.length === 0 && files > 0) {
    // The files of a merge that is landing, or has landed since, must not be taken for somebody's edits.
    await withMutex(`${request.root} ${into}`, async () => {
      if ((await branchTip(git, into)) === onto) await clearedCheckout(request, into, onto, result);
    });
  }

  const tracked = new Set(await git.records(['ls-files', '-z']));
  const untracked = (await changesBetween(git, work.head, tree))
    .filter(({ path, status }) => status === 'A' && !tracked.has(path))
    .map(({ path }) => fromRaw(path));
  const [skipped, markers, messages] = await Promise.all([
    leftOutOf(request, work.files),
    conflicts.length === 0 ? addedMarkers(git, before, result) : [],
    suggestMessages(git, name, into, [work.head, `^${onto}`, `^${fork}`]),
  ]);
  const leftOut = skipped.map(({ path }) => path);
  const preview = { into, tree, files, untracked, leftOut, markers, conflicts, messages };
  return {
    preview,
    work,
    onto,
    fork,
    before,
    result,
    whyLeftOut: explainLeftOut(skipped),
    dropped: await describeCommits(git, dropped),
  };
}

async function suggestMessages(git: Git, name: string, into: string, range: string[]) {
  const listing = await git.text(['log', '-z', '--no-merges', '--reverse', '-50', '--format=%B', ...range, '--']);
  const commits = listing.split('\0').filter((message) => message.trim() !== '');
  const merge = `Merge ${name} into ${into}`;
  const subjects = commits.map((message) => `* ${message.trim().split('\n')[0]}`).join('\n');
  return { merge, squash: (commits.length === 1 ? (commits[0] ?? '') : `${merge}\n\n${subjects}`).trim() };
}
