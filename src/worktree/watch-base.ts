import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { Git, type InWorktree } from './git/runner.ts';
import { findTips, followedBy } from './remote/upstream.ts';

const GATHER_MS = 150;
/** A watch that has failed is made again only this much later, since it is likely to fail again. */
const AFTER_ERROR_MS = 5000;

/** Each folder of the git directory in which a change may move the base, and the names that matter there. */
function places(base: string, upstream = base): [folder: string, name: string][] {
  const steps = [`heads/${base}`, `remotes/${upstream}`].flatMap((ref) => {
    const parts = ref.split('/');
    // Git makes and removes the folders on the way, so each of them is watched for the next.
    return parts.map((name, depth): [string, string] => [join('refs', ...parts.slice(0, depth)), name]);
  });
  return [['.', 'packed-refs'], ['reftable', 'tables.list'], ...steps];
}

/** Calls back whenever `base` or its upstream has come to name another commit, or none. Returns how to stop. */
export function watchBase(where: InWorktree & { base: string }, onMove: () => void): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  let tip: string | undefined;
  let looking = Promise.resolve();

  const close = () => {
    for (const watcher of watchers.splice(0)) watcher.close();
  };
  const lookSoon = (delay = GATHER_MS) => {
    timer ??= setTimeout(() => {
      // If git fails, the scans fail too, and they say why.
      looking = looking.then(look).catch(() => {});
    }, delay);
  };
  const open = (folder: string, name: string): FSWatcher[] => {
    try {
      const noticed = (_: unknown, changed: string | null) => (changed ?? name) === name && lookSoon();
      return [watch(folder, noticed).on('error', () => lookSoon(AFTER_ERROR_MS))];
    } catch {
      return [];
    }
  };
  async function look(): Promise<void> {
    timer = undefined;
    const git = await Git.open(where);
    const { common } = git.directories;
    if (stopped) return;
    const opened = places(where.base, followedBy(git, where.base)?.name).flatMap(([folder, name]) =>
      open(join(common, folder), name),
    );
    close();
    watchers = opened;
    const before = tip;
    tip = JSON.stringify((await findTips(git, where.base)) ?? null);
    if (before !== undefined && before !== tip && !stopped) onMove();
  }

  lookSoon(0);
  return () => {
    stopped = true;
    clearTimeout(timer);
    close();
  };
}
