// Holding objects in the store under a name, until it is dropped.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { lfsFolder } from '../git/isolation.ts';
import { lookUp, objectId } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { borrowObjects, share } from './borrow.ts';
import { listObjects, shareLfsFiles } from './lfs.ts';
import { maintainSoon } from './maintain.ts';
import { scratchFolders } from './scratch.ts';
import { outwaitLocks } from './stale-locks.ts';
import { inStore } from './store.ts';

/** How far back a commit's files in Git LFS are held. Older ones are the base's, or are pushed or lost with it. */
const LFS_COMMITS = 200;
const LOCK_WAIT_MS = '3000';

/** The folder of a name's refs. Escaping keeps any name valid, and `a` from standing in the way of `a/b`. */
export function refsOf(name: string): string {
  const escaped = (character: string) => `%${Buffer.from(character).toString('hex')}`;
  const parts = name.split('/').map((part) => part.replace(/[^\p{L}\p{N}_-]/gu, escaped));
  if (parts.includes('')) throw new UserError(`"${visibleText(name)}" cannot name kept objects: it has an empty part.`);
  return `refs/${parts.join('/')}/`;
}

/** Puts these objects, with all that they refer to, out of the repository's reach. They still need a ref in the store. */
export async function hold(git: Git, objects: string[]): Promise<void> {
  await borrowObjects(git);
  const store = git.directories.store;
  const loose = (folder: string, id: string) => join(folder, id.slice(0, 2), id.slice(2));
  const folders = scratchFolders(git);
  const inScratch = (id: string) => folders.map((folder) => loose(folder, id)).find(existsSync);
  // What was saved came straight to the store. Only what was looked at is in the scratch folders.
  const looked = git.objects === join(store, 'objects') ? [] : objects.filter(inScratch);
  // A tree comes after its contents, so that one which is in the store is whole.
  for (const id of looked.length > 0 ? (await listObjects(git, looked)).reverse() : []) {
    const file = inScratch(id);
    if (file) share(file, loose(join(store, 'objects'), id));
  }
  await shareLfsFiles(git, lfsFolder(git), join(store, 'lfs'), async () => [
    ...(await listObjects(git, objects, '--no-walk')),
    ...(await listObjects(git, objects, `--max-count=${LFS_COMMITS}`, '--not', '--remotes')),
  ]);
  maintainSoon(git);
}

/** Runs commands of `update-ref --stdin` on the store's refs, all or none. */
export async function updateRefs(git: Git, commands: string[]): Promise<void> {
  if (commands.length === 0) return;
  // Another host may hold the locks for a moment.
  const patient = inStore(git.uncancellable())
    .withSetting('core.filesRefLockTimeout', LOCK_WAIT_MS)
    .withSetting('core.packedRefsTimeout', LOCK_WAIT_MS);
  const update = () => patient.text(['update-ref', '--no-deref', '--stdin'], { input: `${commands.join('\n')}\n` });
  await update().catch(async (error) => {
    if (!/\.lock|packed-refs\.new/.test(messageOf(error))) throw error;
    await outwaitLocks(git.directories.store);
    await update();
  });
}

/** Keeps these trees and blobs, in place of those that the name held, and these commits. A name may have `/` in it. */
export async function keep(git: Git, name: string, objects: string[]): Promise<void> {
  const folder = refsOf(name);
  // What cannot be found, such as a submodule's commit, cannot be kept.
  const found = (await lookUp(git, [...new Set(objects)].map(objectId))).filter((object) => object !== null);
  await hold(
    git,
    found.map(({ id }) => id),
  );
  const entries = found.flatMap(({ id, type }) =>
    type === 'commit' ? [] : `${type === 'tree' ? '040000' : '100644'} ${type} ${id}\t${id}\n`,
  );
  const shelf = await inStore(git).text(['mktree'], { input: entries.join('') });
  const commits = found.flatMap(({ id, type }) => (type === 'commit' ? `update ${folder}${id} ${id}` : []));
  await updateRefs(git, [`update ${folder}@kept ${shelf}`, ...commits]);
}

/** Lets go of what this name holds, and of all names below it. */
export async function drop(git: Git, name: string): Promise<void> {
  await updateRefs(git, await inStore(git).lines(['for-each-ref', '--format=delete %(refname)', refsOf(name)]));
  maintainSoon(git);
}
