import { readFile, realpath, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { isolated } from '../git/isolation.ts';
import type { Git } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';

/** Runs `use` with an isolated git that has the checkout's HEAD, and a private copy of its index in `file`. */
export function withIndexCopy<T>(
  git: Git,
  use: (git: Git, file: string, head: string | undefined) => Promise<T>,
): Promise<T> {
  return isolated(git, async (copy, directory) => {
    const head = await checkedHead(git);
    if (head) await writeFile(join(directory, 'HEAD'), `${head}\n`);
    const file = join(directory, 'index');
    await copyIndex(join(git.directories.own, 'index'), file).catch((error) => {
      // A repository to which nothing was ever added has no index.
      if (codeOf(error) !== 'ENOENT') throw error;
    });
    return use(copy, file, head || undefined);
  });
}

export async function copyIndex(from: string, to: string): Promise<void> {
  // Git rereads files that are as new as the index, so a copy with a later time would hide an edit made in that
  // second. The time is read first: should the index be replaced in between, too early a time is harmless.
  const written = Math.floor((await stat(from)).mtimeMs / 1000);
  await writeFile(to, await readFile(from));
  await utimes(to, written, written);
}

/** HEAD's commit, or nothing on a branch with no commits. Refuses a folder that git does not take for the checkout. */
async function checkedHead(git: Git): Promise<string> {
  const [answer, top] = await Promise.all([
    git.text(['rev-parse', '--show-toplevel', '--quiet', '--verify', 'HEAD'], { answersWith: 1 }),
    realpath(git.path),
  ]);
  if (`${answer}\n`.startsWith(`${top}\n`)) return answer.slice(top.length + 1);
  throw new UserError(
    `${visibleText(git.path)} is not the top of a git checkout. Check its .git file and the setting core.worktree.`,
  );
}

/** A record for `update-index --index-info`. */
export const indexRecord = (mode: string, id: string, rawPath: string): string => `${mode} ${id}\t${rawPath}`;

export const removalRecord = (anyId: string, rawPath: string): string => indexRecord('0', anyId, rawPath);

export async function setEntries(git: Git, records: string[]): Promise<void> {
  if (records.length > 0) await git.records(['update-index', '-z', '--index-info'], records);
}

/** What a private index holds: a tree, and the blobs of unresolved conflicts, which no tree can hold. */
export async function writeStaged(copy: Git): Promise<{ tree: string; unresolved: string[] }> {
  const entries = (await copy.records(['ls-files', '-z', '--unmerged'])).map((record) => ({
    id: record.split(' ')[1] ?? '',
    path: record.slice(record.indexOf('\t') + 1),
  }));
  await setEntries(
    copy,
    entries.map(({ id, path }) => removalRecord(id, path)),
  );
  return { tree: await copy.text(['write-tree', '--missing-ok']), unresolved: entries.map(({ id }) => id) };
}

/** Whether some file is staged in a version that is neither committed nor on disk. */
export async function isOnlyStaged(git: Git, staged: string, head: string, files: string): Promise<boolean> {
  const [uncommitted, unlikeDisk] = await Promise.all([
    pathsBetween(git, head, staged),
    pathsBetween(git, staged, files),
  ]);
  const differing = new Set(unlikeDisk);
  return uncommitted.some((path) => differing.has(path));
}
