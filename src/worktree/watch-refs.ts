import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { lookUp } from './git/objects.ts';
import { Git, type InWorktree } from './git/runner.ts';
import { findTips, followedBy, trackingBranches } from './remote/upstream.ts';

const GATHER_MS = 150;
/** A watch that has failed is made again only this much later, since it is likely to fail again. */
const AFTER_ERROR_MS = 5000;

interface Watched {
  /** The full names of the refs, which need not exist yet. */
  refs(git: Git): string[];
  /** What they say now. */
  read(git: Git): Promise<unknown>;
}

/** Each folder of the git directory in which a change may move these refs, and the names that matter there. */
function places(refs: string[]): [folder: string, name: string][] {
  const steps = refs.flatMap((ref) => {
    const [top = '', ...parts] = ref.split('/');
    // Git makes and removes the folders on the way, so each of them is watched for the next.
    return parts.map((name, depth): [string, string] => [join(top, ...parts.slice(0, depth)), name]);
  });
  return [['.', 'packed-refs'], ['reftable', 'tables.list'], ...steps];
}

/** Calls back whenever `base` or its upstream has come to name another commit, or none. Returns how to stop. */
export function watchBase({ base, ...where }: InWorktree & { base: string }, onMove: () => void): () => void {
  const refs = (git: Git) => [`refs/heads/${base}`, followedBy(git, base)?.ref ?? `refs/remotes/${base}`];
  return watchRefs(where, { refs, read: (git) => findTips(git, base) }, (isFirst) => isFirst || onMove());
}

/**
 * Calls back whenever a branch may have been pushed, by anybody. It also does so at the start if a remote has the
 * branch's commit already, since a push often follows a commit at once. Returns how to stop.
 */
export function watchPushes({ branch, ...where }: InWorktree & { branch: string }, onPush: () => void): () => void {
  const refs = (git: Git) => trackingBranches(git, branch).map(({ ref }) => ref);
  let isPushed = false;
  const read = async (git: Git) => {
    const [own, ...pushed] = (await lookUp(git, [`refs/heads/${branch}`, ...refs(git)])).map((found) => found?.id);
    isPushed = pushed.includes(own);
    return pushed;
  };
  return watchRefs(where, { refs, read }, (isFirst) => (!isFirst || isPushed) && onPush());
}

/** Calls back after the first reading, and after each that differs from the one before. */
function watchRefs(where: InWorktree, { refs, read }: Watched, onChange: (isFirst: boolean) => unknown): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  let reading: string | undefined;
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
    const opened = places(refs(git)).flatMap(([folder, name]) => open(join(common, folder), name));
    close();
    watchers = opened;
    const before = reading;
    reading = JSON.stringify((await read(git)) ?? null);
    if (before !== reading && !stopped) onChange(before === undefined);
  }

  lookSoon(0);
  return () => {
    stopped = true;
    clearTimeout(timer);
    close();
  };
}
