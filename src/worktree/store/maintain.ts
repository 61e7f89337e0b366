// Packing and pruning the store. Git's own gc never looks inside it.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { codeOf, messageOf } from '../../store/errors.ts';
import { withMutex } from '../git/mutex.ts';
import { type Git, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { notices } from '../notices.ts';
import { borrowAndCompare, objectFiles, share } from './borrow.ts';
import { lfsFiles, listObjects } from './lfs.ts';
import { inStore } from './store.ts';

/** What nothing refers to stays for this long, since an action may be about to: a hook may take an hour. */
const GRACE_MS = 2 * 3600_000;
const DELAY_MS = 60_000;
const WORTH_PACKING = { files: 500, bytes: 16 * 2 ** 20, afterMs: 24 * 3600_000 };

const timers = new Map<string, NodeJS.Timeout>();
let underWay = 0;

/** Whether a store is being tidied, or is about to be. */
export const isMaintaining = (): boolean => timers.size + underWay > 0;

const statOf = (file: string) => lstatSync(file, { throwIfNoEntry: false });

/** Tidies the store a little later, if that is worth doing. */
export function maintainSoon(git: Git): void {
  const store = git.directories.store;
  if (timers.has(store)) return;
  const run = async () => {
    timers.delete(store);
    underWay++;
    if (existsSync(store) && existsSync(git.path) && isWorthPacking(git)) await maintain(git.inBackground());
  };
  const failed = (error: unknown) => notices.emit('log', `Could not pack ${store}: ${messageOf(error)}`);
  timers.set(
    store,
    setTimeout(
      () =>
        run()
          .catch(failed)
          .finally(() => underWay--),
      DELAY_MS,
    ).unref(),
  );
}

function isWorthPacking(git: Git): boolean {
  const { common, store } = git.directories;
  const packedAt = statOf(join(store, 'packed'))?.mtimeMs ?? 0;
  const own = objectFiles(join(store, 'objects')).flatMap((name) => statOf(join(store, 'objects', name)) ?? []);
  const added = own.filter(({ ctimeMs }) => ctimeMs > packedAt);
  const released = objectFiles(join(store, 'borrowed')).some((name) => !existsSync(join(common, 'objects', name)));
  return (
    released ||
    added.length > WORTH_PACKING.files ||
    added.reduce((sum, { size }) => sum + size, 0) > WORTH_PACKING.bytes ||
    Date.now() - packedAt > WORTH_PACKING.afterMs
  );
}

/** Packs what the store's refs reach and the repository lacks, and deletes the rest. */
export function maintain(git: Git, graceMs = GRACE_MS): Promise<void> {
  const store = git.directories.store;
  return withMutex(store, async () => {
    const lock = join(store, 'packing');
    if (!takeLock(lock)) return;
    try {
      await repack(git, graceMs, lock);
      writeFileSync(join(store, 'packed'), '');
    } finally {
      rmSync(lock, { recursive: true, force: true });
    }
  });
}

/** Another host may be packing. One that was killed is given up on after a while. */
function takeLock(lock: string): boolean {
  const held = statOf(lock);
  if (held && Date.now() - held.mtimeMs > GRACE_MS) rmSync(lock, { recursive: true, force: true });
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

async function repack(git: Git, graceMs: number, drafts: string): Promise<void> {
  const { common, store } = git.directories;
  const [objects, saved] = [join(store, 'objects'), inStore(git)];
  const tipsNow = async () =>
    (await git.text(['for-each-ref', '--format=^%(objectname)', 'refs/heads', 'refs/remotes'])).split('\n');
  const earlier = new Set(await tipsNow());
  const released = await borrowAndCompare(git);
  // All of the history behind these has just been borrowed, so it need not be walked.
  const tips = (await tipsNow()).filter((tip) => tip !== '' && earlier.has(tip));
  for (const name of released) share(join(store, 'borrowed', name), join(objects, name));
  for (const name of released.toReversed()) rmSync(join(store, 'borrowed', name), { force: true });

  const before = objectFiles(objects);
  const began = Date.now();
  const cutoff = began - graceMs;
  // The store has no reflog or index, but without those two options git ignores the age and unpacks everything.
  const reachable = ['--revs', '--all', '--reflog', '--indexed-objects', '--missing=allow-any', '--local'];
  const options = ['--quiet', '--non-empty', '--delta-base-offset', '--threads=1'];
  const packs = await saved.text(
    [
      'pack-objects',
      ...reachable,
      `--unpack-unreachable=${graceMs / 1000}.seconds.ago`,
      ...options,
      join(drafts, 'pack'),
    ],
    { input: tips.map((tip) => `${tip}\n`).join(''), timeoutMs: SLOW_TIMEOUT_MS },
  );
  const made = packs.split('\n').flatMap((id) => (id ? [`pack-${id}.pack`, `pack-${id}.idx`] : []));
  for (const name of made) share(join(drafts, name), join(objects, 'pack', name));

  // Git gives a new time to a file when it finds an object there that it was about to write.
  const isUnused = (file: string, since: number) => (statOf(file)?.mtimeMs ?? 0) <= since;
  const isReplaced = (name: string) =>
    name.startsWith('pack/')
      ? !made.includes(basename(name)) && isUnused(join(objects, name.replace(/idx$/, 'pack')), began)
      : isUnused(join(objects, name), cutoff);
  for (const name of before.filter(isReplaced).reverse()) rmSync(join(objects, name), { force: true });
  await saved.text(['prune-packed'], { timeoutMs: SLOW_TIMEOUT_MS });
  await saved.text(['pack-refs', '--all']);
  await pruneLfs(saved, join(store, 'lfs'), tips, cutoff);
  removeLeftovers(objects, join(common, 'objects/pack'));
}

const filesBelow = (folder: string): string[] =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => statOf(join(folder, name))?.isFile())
    : [];

async function pruneLfs(saved: Git, lfs: string, tips: string[], cutoff: number): Promise<void> {
  const old = filesBelow(lfs).filter((name) => (statOf(join(lfs, name))?.ctimeMs ?? 0) <= cutoff);
  if (old.length === 0) return;
  const objects = [
    ...(await listObjects(saved, [], '--all', '--no-walk')),
    ...(await listObjects(saved, tips, '--all')),
  ];
  const wanted = new Set(await lfsFiles(saved, objects));
  for (const name of old) if (!wanted.has(name)) rmSync(join(lfs, name), { force: true });
}

/** What a kill can leave: git's temporary files, and the marks with which `publish` shields a pack. */
function removeLeftovers(objects: string, repositoryPacks: string): void {
  const marks = filesBelow(repositoryPacks)
    .map((name) => join(repositoryPacks, name))
    .filter((file) => file.endsWith('.keep') && readFileSync(file, 'utf8') === 'canopy\n');
  const drafts = filesBelow(objects).filter((name) => name.includes('/tmp_'));
  for (const file of [...marks, ...drafts.map((name) => join(objects, name))]) {
    if (statSync(file).mtimeMs < Date.now() - GRACE_MS) rmSync(file, { force: true });
  }
}
