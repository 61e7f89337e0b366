import { mkdtemp, readFile, realpath, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { visibleText } from '../../protocol/visible-text.ts';
import { codeOf, Refusal } from '../../store/refusal.ts';
import type { Git } from '../git/runner.ts';

/** Runs `use` with a git whose index is a new, empty one that nobody else sees. */
export async function withEmptyIndex<T>(git: Git, use: (git: Git, file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'canopy-index-'));
  const file = join(folder, 'index');
  try {
    return await use(git.withIndex(file), file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Runs `use` with a git whose index is a private copy of the worktree's. */
export function withIndexCopy<T>(git: Git, use: (git: Git) => Promise<T>): Promise<T> {
  return withEmptyIndex(git, async (copy, file) => {
    const original = await indexFile(git);
    try {
      // Git rereads files that are as new as the index, so a copy with a later time would hide an edit made in that
      // second. The time is read first: should the index be replaced in between, too early a time is harmless.
      const written = Math.floor((await stat(original)).mtimeMs / 1000);
      await writeFile(file, await readFile(original));
      await utimes(file, written, written);
    } catch (error) {
      // A repository to which nothing was ever added has no index.
      if (codeOf(error) !== 'ENOENT') throw error;
    }
    return use(copy);
  });
}

async function indexFile(git: Git): Promise<string> {
  const [answer, top] = await Promise.all([
    git.text(['rev-parse', '--show-toplevel', '--git-path', 'index']),
    realpath(git.path),
  ]);
  if (answer.startsWith(`${top}\n`)) return resolve(top, answer.slice(top.length + 1));
  throw new Refusal(
    `${visibleText(git.path)} is not the top of a git checkout. Check its .git file and the setting core.worktree.`,
  );
}

/** A record for `update-index --index-info`. */
export const indexRecord = (mode: string, id: string, rawPath: string): string => `${mode} ${id}\t${rawPath}`;

export const removalRecord = (anyId: string, rawPath: string): string => indexRecord('0', anyId, rawPath);

export async function setEntries(git: Git, records: string[]): Promise<void> {
  if (records.length > 0) await git.records(['update-index', '-z', '--index-info'], records);
}
