import { realpath } from 'node:fs/promises';
import { basename, relative, resolve } from 'node:path';
import { SUBMODULE } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { locateFile } from './read.ts';

const MOST_FILES = 100_000;

/** The files on disk that are tracked or not ignored. Past the cap, tracked files go first. */
export async function listFiles(where: InWorktree): Promise<{ files: string[]; truncated: boolean }> {
  const git = await Git.open(where);
  const [entries, deleted, untracked] = await Promise.all([
    git.records(['ls-files', '-z', '-t', '--stage']),
    git.records(['ls-files', '-z', '--deleted']),
    git.records(['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  // `S` marks what a sparse checkout leaves out.
  const present = entries.filter((entry) => !entry.startsWith('S') && !entry.startsWith(SUBMODULE, 2));
  const paths = new Set([...present.map((entry) => entry.slice(entry.indexOf('\t') + 1)), ...untracked]);
  for (const path of deleted) paths.delete(path);
  const files = [...paths].filter((path) => !path.endsWith('/'));
  return { files: files.slice(0, MOST_FILES).map(fromRaw).sort(), truncated: files.length > MOST_FILES };
}

/**
 * The file of the worktree that each word names, or null. A word is tried from `cwd`, from the top, without a
 * diff's `a/` or `b/`, and last as the end of one file's path, which is how agents often name them.
 */
export async function recognisePaths(request: InWorktree & { cwd: string; words: string[] }) {
  const { path, cwd, words } = request;
  const top = await realpath(path);
  const { files } = await listFiles(request).catch(() => ({ files: [] }));
  const byName = new Map(words.map((word): [string, string[]] => [basename(word), []]));
  for (const file of files) byName.get(basename(file))?.push(file);

  const recognise = async (word: string) => {
    const endings = byName.get(basename(word))?.filter((file) => file.endsWith(`/${word}`)) ?? [];
    const guesses = [resolve(cwd, word), word, word.replace(/^[ab]\//, ''), ...(endings.length === 1 ? endings : [])];
    for (const file of new Set(guesses)) {
      const found = await locateFile({ path, file }).catch(() => null);
      if (found) return relative(top, found);
    }
    return null;
  };
  return Promise.all(words.map(recognise));
}
