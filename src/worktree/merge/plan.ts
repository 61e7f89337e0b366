import type { MergeMethod, MergePreview } from '../../protocol/merging.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { Attempt } from '../conflicts/rehearsal.ts';
import { withMutex } from '../git/mutex.ts';
import { readBlob } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git, InProject, InWorktree } from '../git/runner.ts';
import { changesBetween, isAncestor, pathsBetween, treeOf } from '../git/trees.ts';
import { openToPlan, type Previewable } from '../open.ts';
import { nameOfTip, outside, requireTips } from '../remote/upstream.ts';
import { type Base, droppedCommits, forkPoint } from './base.ts';
import { describeCommits } from './commits.ts';
import { requireNoneBehind } from './follow-submodules.ts';
import { hasLanded, mergeSinceFork, requireMergeTree } from './merge-tree.ts';
import { suggestMessages } from './messages.ts';
import { afterSquash, planReplay, type Replay } from './replay.ts';
import { branchTip, clearedCheckout, fastForwardSetting } from './target.ts';
import { explainLeftOut, leftOutOf, readWork, type Work } from './work.ts';

export interface MergePlan {
  preview: Omit<MergePreview, 'blockers' | 'notes'>;
  work: Work;
  /** Where the branch is now. */
  from: string;
  /** What the work lands on: the branch, or its upstream if it is only behind that. */
  onto: string;
  /** The upstream, if the two have diverged. */
  divergedFrom: string | null;
  /** For a rebase, the commits to make. */
  replay: Replay | undefined;
  /** The last commit that the worktree has from it. */
  fork: string;
  /** The tree of `onto`, and the one that it is to have. */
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
  method?: MergeMethod;
  /** The subject for a commit of the work. */
  task?: string | undefined;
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

/** The tree that the branch is to have. It is the one that it has, if the work has landed already. */
async function outcomeOf(
  git: Git,
  work: Work,
  base: Base,
  method: MergeMethod,
): Promise<Attempt & { replay?: Replay }> {
  const before = await treeOf(git, base.tip);
  const merged = await mergeSinceFork(git, base.tip, work.tip, await afterSquash(git, work, base));
  const isClean = merged.conflicts.length === 0;
  // After a squash, later commits on the branch can conflict with work that it already has.
  const isStale = (!isClean || base.diverged) && (await hasLanded(git, work.tip, base));
  if (isStale || (isClean && merged.tree === before)) return { tree: before, conflicts: [] };
  if (method !== 'rebase') return merged;
  const replay = await planReplay(git, work, base);
  return { tree: replay.files, conflicts: replay.conflicts, replay };
}

async function plainMergeOf(git: Git, into: string, onto: string, head: string): Promise<MergePreview['plainMerge']> {
  const setting = fastForwardSetting(git, into);
  if (setting === 'never') return 'commit';
  // With no commits to bring, a merge commit would say nothing more than the one commit of the uncommitted work.
  if (head === onto || (setting && (await isAncestor(git, onto, head)))) return 'fast-forward';
  return setting === 'only' ? 'refused' : 'commit';
}

/** Works out a merge, and refuses one that could not land whole. It writes nothing but objects. */
export async function planMerge(request: Request): Promise<MergePlan> {
  const { name, into, method = 'merge' } = request;
  const git = await openToPlan(request);
  await requireMergeTree(git, 'Merging');
  const [work] = await Promise.all([readWork(git), branchTip(git, into)]);
  const target = await requireTips(git, into);
  const { tip: onto, local: from = onto, diverged } = target;
  const { tree } = work.files;
  if (request.tree !== undefined && request.tree !== tree) {
    throw new UserError(
      `The files of ${name} have changed since you looked, so nothing was merged. Review them again.`,
    );
  }
  if (work.branch === into) throw new UserError(`${name} is on ${visibleText(into)} itself. Commit there instead.`);
  await requireNoneBehind(request, git, work);
  const [{ fork, rewritten, landedAs }, dropped] = await Promise.all([
    forkPoint(git, target, [work.head]),
    droppedCommits(git, target, work.head),
  ]);
  if (!fork)
    throw new UserError(`${name} shares no history with ${visibleText(into)}. Choose another branch with --into.`);
  // A merge brings the upstream's commits along as they are. A squash or a rebase must not pass them off as its own.
  const lacksStart = !!diverged && method !== 'merge' && !rewritten && !(await isAncestor(git, fork, onto));
  const base = { tip: onto, diverged, fork, rewritten: rewritten || lacksStart, landedAs };

  const before = await treeOf(git, onto);
  const { tree: result, conflicts, replay } = await outcomeOf(git, work, base, method);
  if (lacksStart && conflicts.length > 0) {
    const [local, remote] = [visibleText(into), visibleText(target.upstream?.name ?? '')];
    throw new UserError(
      `${name} builds on commits of ${remote} that ${local} lacks, and does not apply without them. Nothing was changed. Run "git pull" on ${local} first.`,
    );
  }
  const files = (await pathsBetween(git, onto, result)).length;
  if (conflicts.length === 0 && files > 0) {
    // The files of a merge that is landing, or has landed since, must not be taken for somebody's edits.
    await withMutex(`${request.root} ${into}`, async () => {
      if ((await branchTip(git, into)) === from) await clearedCheckout(request, into, from, result);
    });
  }

  const tracked = new Set(await git.records(['ls-files', '-z']));
  const untracked = (await changesBetween(git, work.head, tree))
    .filter(({ path, status }) => status === 'A' && !tracked.has(path))
    .map(({ path }) => fromRaw(path));
  const [skipped, markers, messages] = await Promise.all([
    leftOutOf(request, work.files),
    conflicts.length === 0 ? addedMarkers(git, before, result) : [],
    suggestMessages(git, work, [work.head, `^${fork}`, ...outside(target)], request.task),
  ]);
  const leftOut = skipped.map(({ path }) => path);
  const plainMerge = dropped.length > 0 ? 'commit' : await plainMergeOf(git, into, onto, work.head);
  const source = nameOfTip(target);
  const preview = { into, source, tree, files, untracked, leftOut, markers, conflicts, messages, plainMerge };
  return {
    preview,
    work,
    from,
    onto,
    divergedFrom: (diverged && target.upstream?.name) || null,
    replay,
    fork,
    before,
    result,
    whyLeftOut: explainLeftOut(skipped),
    dropped: await describeCommits(git, dropped),
  };
}
