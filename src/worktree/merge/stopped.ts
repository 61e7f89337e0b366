// A merge or a rebase of git's own that has stopped at a conflict, and how it goes on once that is resolved.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Stopped } from '../../protocol/merging.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { changedMeanwhile } from '../checkout/head-move.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InWorktree, SLOW_TIMEOUT_MS, type TerminalCommand } from '../git/runner.ts';
import { requireFilters } from '../git/trust.ts';
import { openToSave } from '../open.ts';
import { expectRebase } from '../remote/lease.ts';
import { unmergedFiles } from '../review/unmerged.ts';
import { readAgreed } from '../sandbox/folder.ts';
import { withIndexCopy, writeStaged } from '../snapshot/private-index.ts';
import { publish } from '../store/publish.ts';

const stateIn = (git: Git, file: string) => readFile(join(git.directories.own, file), 'utf8').catch(() => '');

/** Null if neither is under way. */
export async function findStopped(request: InWorktree): Promise<Stopped | null> {
  const git = await Git.open(request);
  const has = (file: string) => existsSync(join(git.directories.own, file));
  const kind = has('rebase-merge') ? 'rebase' : has('MERGE_HEAD') ? 'merge' : null;
  return kind && { kind, conflicts: [...(await unmergedFiles(git)).keys()] };
}

/** The commit that `git merge --continue` would make. */
export async function planMergeCommit(request: InWorktree) {
  const git = await openToSave(request);
  const [head, others, draft] = await Promise.all([
    git.text(['rev-parse', '--verify', 'HEAD']),
    stateIn(git, 'MERGE_HEAD'),
    stateIn(git, 'MERGE_MSG'),
  ]);
  const { tree, unresolved } = await withIndexCopy(git, writeStaged);
  if (!others || unresolved.length > 0) throw changedMeanwhile();
  const message = (await git.text(['stripspace', '--strip-comments'], { input: draft })) || 'Merge';
  return { tree, parents: [head, ...others.trim().split('\n')], message };
}

/** Puts that commit on the branch, unless what is staged has changed. Returns what the user has to be told. */
export async function concludeMerge(request: InWorktree & { tree: string; parents: string[]; commit: string }) {
  const { tree, parents } = await planMergeCommit(request);
  if (tree !== request.tree || parents.join() !== request.parents.join()) throw changedMeanwhile();
  const git = await openToSave(request);
  const commit = objectId(request.commit);
  const stashed = await stateIn(git, 'MERGE_AUTOSTASH');
  await publish(git, [commit], () => git.text(['update-ref', '-m', 'canopy: merge', 'HEAD', commit, parents[0] ?? '']));
  await (await Git.open(request)).text(['merge', '--quit']);
  return stashed ? ['Git put your uncommitted work aside for the merge. "git stash pop" brings it back.'] : [];
}

/** Has git go on with its rebase. If that signs commits, and so may prompt, it returns the command instead. */
export async function continueRebase(
  request: InWorktree & { wasSandboxed: boolean },
): Promise<TerminalCommand | undefined> {
  const git = (await Git.open(request)).withVariables({ GIT_EDITOR: 'true' });
  // Git would move whichever branch the rebase's files name, and a sandbox of canopy 0.1 could write those.
  if (request.wasSandboxed && !readAgreed(git.directories.own))
    throw new UserError('This rebase was begun in a sandbox. Restart its pane, and ask the agent to go on with it.');
  const [steps = '', strategy = '', signing] = await Promise.all(
    ['git-rebase-todo', 'strategy', 'gpg_sign_opt'].map((file) => stateIn(git, `rebase-merge/${file}`)),
  );
  // Anything but a pick may run a command, wait for an editor or move another branch.
  const others = steps.split('\n').filter((step) => !/^\s*($|#|(pick|p|drop|d|noop)\b)/.test(step));
  if (!/^(ort|recursive)?$/.test(strategy.trim())) others.push(`the strategy ${strategy.trim()}`);
  if (others.length > 0) {
    throw new UserError(
      `This rebase does more than copy commits: ${visibleText(someOf(others, 2))}. Run "git rebase --continue" in the worktree.`,
    );
  }
  await requireFilters(git);
  await expectRebase(request);
  const args = ['rebase', '--continue'];
  if (signing || git.isOn('commit.gpgsign')) return git.terminalCommand(args);
  git.beginChange();
  await git.text(args, { timeoutMs: SLOW_TIMEOUT_MS });
  return undefined;
}
