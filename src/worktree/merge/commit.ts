import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../store/errors.ts';
import type { OfWorktree } from '../checkpoints/checkpoints.ts';
import { objectId } from '../git/objects.ts';
import type { Git, InWorktree, TerminalCommand } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { openToPlan, openToSave, type Previewable } from '../open.ts';
import { requireNoneBehind } from './follow-submodules.ts';
import { suggestCommitMessage } from './messages.ts';
import { commitWork, explainLeftOut, leftOutOf, readWork, requireUnmoved, type Work } from './work.ts';

/** A copy has the author, the date and the message of its `original`. */
export type NewCommit = { tree: string; parents: string[] } & ({ message: string } | { original: string });

async function copied(git: Git, original: string): Promise<{ git: Git; message: string }> {
  const format = ['--format=%an%x00%ae%x00%ad%x00%B', '--date=raw', '--encoding=UTF-8'];
  const [name = '', email = '', date, message = ''] = (
    await git.text(['log', '-1', ...format, objectId(original), '--'])
  ).split('\0');
  const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
  return { git: git.withVariables(author).withSetting('i18n.commitEncoding', 'UTF-8'), message };
}

/** A commit as the user, on no branch yet. If they sign their commits, the command that makes it and prints its id. */
export async function makeCommit(
  request: InWorktree & NewCommit & { scratch: string },
): Promise<string | TerminalCommand> {
  const own = await openToSave(request);
  const { git, message } =
    'original' in request ? await copied(own, request.original) : { git: own, message: `${request.message.trim()}\n` };
  const [author, signs] = await Promise.all([
    own.textOrNull(['var', 'GIT_AUTHOR_IDENT']),
    git.textOrNull(['config', '--type=bool', 'commit.gpgsign']),
  ]);
  if (!author) throw new UserError('Git does not know who you are. Set user.name and user.email with "git config".');
  const file = join(request.scratch, 'message');
  await writeFile(file, message);
  const parents = request.parents.flatMap((parent) => ['-p', objectId(parent)]);
  const args = [...parents, '-F', file, objectId(request.tree)];
  return signs === 'true' ? git.terminalCommand(['commit-tree', '-S', ...args]) : git.text(['commit-tree', ...args]);
}

/** The worktree's work, how many files of it are uncommitted, and what a commit would leave out. */
export async function planCommit(
  request: InWorktree & Previewable & { task?: string | undefined },
): Promise<{ work: Work; files: number; leftOut: string | null; message: string }> {
  const git = await openToPlan(request);
  const work = await readWork(git);
  await requireNoneBehind(request, git, work);
  const [changed, leftOut] = await Promise.all([
    pathsBetween(git, work.head, work.files.tree),
    leftOutOf(request, work.files),
  ]);
  return {
    work,
    files: changed.length,
    leftOut: explainLeftOut(leftOut),
    message: await suggestCommitMessage(git, work, request.task),
  };
}

/** Puts a commit of the worktree's files on its branch, provided that they are still those files. */
export async function applyCommit(request: OfWorktree & { work: Work; commit: string }): Promise<void> {
  const { work } = request;
  const git = await openToSave(request);
  await requireUnmoved(git, work);
  await commitWork(git, request.key, work, objectId(request.commit));
}
