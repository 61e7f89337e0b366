// A clean filter or a conversion of line ends may drop bytes, so that a file's blob is not enough to bring it back.
import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { EXECUTABLE } from '../git/objects.ts';
import { onDisk } from '../git/raw-path.ts';
import { type Git, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { indexRecord, setEntries } from '../snapshot/private-index.ts';

const SLOW = { timeoutMs: SLOW_TIMEOUT_MS };

/** The blob ids of these raw paths below a folder of the checkout, with no filter. */
async function hashExactly(git: Git, folder: string, paths: string[], ...options: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const input = paths.map((path) => `"${folder}/${path.replace(/[^\w./-]/g, octal)}"\n`).join('');
  return (await git.text(['hash-object', ...options, '--no-filters', '--stdin-paths'], { input, ...SLOW })).split('\n');
}

/**
 * A private index has these files from a layer of a change's folder. This gives it the very bytes of each one that a
 * checkout would write differently, and returns their paths.
 */
export async function stageExactBytes(git: Git, folder: string, layer: string, paths: string[]): Promise<string[]> {
  const [source, trial] = [`${folder}/${layer}`, `${folder}/.trial`];
  const stat = (below: string, path: string) =>
    lstatSync(onDisk(git.path, `${below}/${path}`), { throwIfNoEntry: false });
  const files = paths.filter((path) => stat(source, path)?.isFile());
  try {
    // What cannot be checked out is not reproduced either.
    await git.records(['checkout-index', '-f', `--prefix=${trial}/`, '-z', '--stdin'], files, SLOW).catch(() => {});
    const alike = files.filter((path) => stat(trial, path)?.size === stat(source, path)?.size);
    const [ours, theirs] = await Promise.all([hashExactly(git, source, alike), hashExactly(git, trial, alike)]);
    const reproduced = new Set(alike.filter((_, index) => ours[index] === theirs[index]));
    const altered = files.filter((path) => !reproduced.has(path));
    const ids = await hashExactly(git, source, altered, '-w');
    const modeOf = (path: string) => ((stat(source, path)?.mode ?? 0) & 0o100 ? EXECUTABLE : '100644');
    await setEntries(
      git,
      altered.map((path, index) => indexRecord(modeOf(path), ids[index] ?? '', path)),
    );
    return altered;
  } finally {
    rmSync(join(git.path, trial), { recursive: true, force: true });
  }
}
