import { SUBMODULE } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';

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
