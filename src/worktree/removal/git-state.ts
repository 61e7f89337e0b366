// What a worktree's own git directory refers to. Once that is parked, the repository's gc no longer looks there.
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unlessDiskFailed } from '../../store/errors.ts';
import { isolated } from '../git/isolation.ts';
import { type GitObject, lookUp, SUBMODULE } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { copyIndex, writeStaged } from '../snapshot/private-index.ts';

/** HEAD and its kind, the reflog, the worktree's own refs, and the state of a merge, rebase, cherry-pick or bisect. */
const STATE = /^((?!FETCH_)[A-Z_]+|logs|refs|rebase-merge|rebase-apply|sequencer)$/;
const LARGEST_STATE_FILE = 64 * 2 ** 20;

/** Runs `use` with an isolated git that has a copy of this git directory's index. */
export const withIndexOf = <T>(git: Git, gitDirectory: string, use: (git: Git) => Promise<T>): Promise<T> =>
  isolated(git, async (copy, directory) => {
    for (const name of readdirSync(gitDirectory)) {
      if (name === 'index') await copyIndex(join(gitDirectory, name), join(directory, name));
      else if (name.startsWith('sharedindex.') && !existsSync(join(directory, name)))
        symlinkSync(join(gitDirectory, name), join(directory, name));
    }
    // Otherwise git would overlook the mark of a file that a sparse checkout leaves out, and that is there even so.
    return use(copy.withSetting('sparse.expectFilesOutsideOfPatterns', 'true'));
  });

/** By raw path, the blobs that the index marks as left off the disk. */
export async function leftOutBlobs(copy: Git): Promise<Map<string, string>> {
  const records = await copy.records(['ls-files', '-z', '-t', '--stage']);
  const marked = records.filter((record) => record.startsWith('S '));
  return new Map(marked.map((record) => [record.slice(record.indexOf('\t') + 1), record.split(' ')[2] ?? '']));
}

async function idsInIndex(copy: Git): Promise<string[]> {
  const resolved = await copy.records(['ls-files', '-z', '--resolve-undo']);
  const [{ tree, unresolved }, empty] = await Promise.all([
    writeStaged(copy),
    // It stands for each file that `git add --intent-to-add` has entered, which no tree holds.
    copy.text(['hash-object', '-w', '--stdin'], { input: '' }),
  ]);
  const undoable = resolved.flatMap((record) => (record.startsWith(SUBMODULE) ? [] : (record.split(' ')[1] ?? [])));
  return [tree, empty, ...unresolved, ...undoable];
}

function idsInFiles(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) return readdirSync(path).flatMap((name) => idsInFiles(join(path, name)));
  if (!found?.isFile() || found.size > LARGEST_STATE_FILE) return [];
  // A list of commits that are still to be picked has them abbreviated.
  const pattern = path.endsWith('todo') ? /\b[0-9a-f]{4,64}\b/g : /\b[0-9a-f]{40,64}\b/g;
  return readFileSync(path, 'latin1').match(pattern) ?? [];
}

/** With reftables, a worktree's own refs and their like are not files. */
async function idsInReftable(git: Git, gitDirectory: string): Promise<string[]> {
  if (!existsSync(join(gitDirectory, 'reftable'))) return [];
  const own = ['[A-Z]*', 'refs/bisect', 'refs/rewritten', 'refs/worktree'];
  const args = ['for-each-ref', '--include-root-refs', '--format=%(objectname)', ...own];
  return (await git.withVariables({ GIT_DIR: gitDirectory }).textOrNull(args))?.match(/\w+/g) ?? [];
}

/** The commits, trees and blobs that git needs in order to go on where it was. */
export async function objectsNeededBy(git: Git, gitDirectory: string): Promise<GitObject[]> {
  const [staged, reflog, refs] = await Promise.all([
    withIndexOf(git, gitDirectory, idsInIndex).catch(unlessDiskFailed),
    // A repository with reftables has no reflog that can be read as text.
    git.withVariables({ GIT_DIR: gitDirectory }).textOrNull(['rev-list', '--walk-reflogs', 'HEAD', '--']),
    idsInReftable(git, gitDirectory),
  ]);
  const named = readdirSync(gitDirectory).flatMap((name) =>
    STATE.test(name) ? idsInFiles(join(gitDirectory, name)) : [],
  );
  const ids = new Set([...(staged ?? []), ...(reflog ? reflog.split('\n') : []), ...refs, ...named]);
  const found = await lookUp(
    git,
    [...ids].map((id) => `${id}^{}`),
  );
  return [...new Map(found.flatMap((object) => (object ? [[object.id, object]] : []))).values()];
}
