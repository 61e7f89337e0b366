import { realpath } from 'node:fs/promises';
import { basename, relative, resolve } from 'node:path';
import type { InWorktree } from '../git/runner.ts';
import { listFiles } from './list.ts';
import { locateFile } from './read.ts';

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
