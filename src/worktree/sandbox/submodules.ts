// `git status` runs git in each repository that the index names, under that repository's config. So each one is either
// pinned by mounts in every sandbox of the worktree, or marked as unchanged in the index outside, which makes git skip it.

import { lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isWithin } from '../../store/within.ts';
import { SUBMODULE } from '../git/objects.ts';
import { fromRaw, toRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { versionOf } from './changes.ts';
import type { Agreed, Pin } from './folder.ts';
import { type Entries, LIST_INDEX, markUnchanged, parseEntries } from './index-entries.ts';

const submodulesIn = (entries: Entries): string[] =>
  [...entries].flatMap(([path, entry]) => (entry.includes(` ${SUBMODULE} `) ? path : []));

/** A mount goes when its file is deleted outside, so a pin holds only for the very file that it was made for. */
function identityOf(path: string): string {
  try {
    const { ino, birthtimeNs } = lstatSync(path, { bigint: true });
    return `${ino} ${birthtimeNs}`;
  } catch {
    return '';
  }
}

/** A submodule's git directory, if that is among those which a sandbox cannot write. Null if its folder is empty. */
function gitDirectoryOf(git: Git, folder: string): string | null | undefined {
  try {
    if (realpathSync(folder) !== folder) return undefined;
    if (readdirSync(folder).length === 0) return null;
    const link = join(folder, '.git');
    if (!lstatSync(link).isFile()) return undefined;
    const target = resolve(folder, readFileSync(link, 'utf8').replace(/^gitdir: |\r?\n$/g, ''));
    return target.startsWith(`${realpathSync(git.directories.own)}/modules/`) ? target : undefined;
  } catch {
    return undefined;
  }
}

/** By a submodule's index, the submodules that it names. */
const nested = new Map<string, { version: string; paths: string[] }>();

/** The pins that a submodule needs, with those of the ones inside it. Undefined if pins cannot make it safe. */
async function pinsOf(git: Git, env: InWorktree['env'], path: string): Promise<Pin[] | undefined> {
  const pin = (place: string, isReadOnly: boolean) => ({
    path: place,
    isReadOnly,
    identity: identityOf(join(git.path, place)),
  });
  const folder = join(realpathSync(git.path), path);
  const directory = gitDirectoryOf(git, folder);
  if (directory === undefined) return undefined;
  if (directory === null) return [pin(path, true)];
  const index = join(directory, 'index');
  const version = versionOf(index);
  if (nested.get(index)?.version !== version) {
    const listing = await (await Git.open({ path: folder, env })).bytes(LIST_INDEX);
    nested.set(index, { version, paths: submodulesIn(parseEntries(listing.toString('latin1'))) });
  }
  const pins = [pin(path, false), pin(`${path}/.git`, true)];
  for (const each of nested.get(index)?.paths ?? []) {
    const inner = await pinsOf(git, env, `${path}/${fromRaw(each)}`);
    if (!inner) return undefined;
    pins.push(...inner);
  }
  return pins;
}

const tryPins = (git: Git, env: InWorktree['env'], path: string) => pinsOf(git, env, path).catch(() => undefined);

/** Only before a worktree's first sandbox. One that arrives later may be an agent's, or within a running one's reach. */
export async function pinSubmodules(git: Git, env: InWorktree['env'], entries: Entries): Promise<Agreed['pins']> {
  const pinned: Agreed['pins'] = [];
  for (const path of submodulesIn(entries).map(fromRaw)) {
    const pins = await tryPins(git, env, path);
    if (pins) pinned.push({ path, pins });
  }
  return pinned;
}

/** Forgets the pins that no longer hold, and marks each submodule that is without any. */
export async function guardSubmodules(git: Git, env: InWorktree['env'], entries: Entries, agreed: Agreed) {
  const held: Agreed['pins'] = [];
  for (const submodule of agreed.pins) {
    const { path, pins } = submodule;
    if (pins.some((pin) => pin.identity !== identityOf(join(git.path, pin.path)))) continue;
    const isCovered = (needed: Pin) =>
      pins.some((pin) =>
        pin.isReadOnly ? isWithin(needed.path, pin.path) : pin.path === needed.path && !needed.isReadOnly,
      );
    if (pins.every((pin) => pin.isReadOnly) || (await tryPins(git, env, path))?.every(isCovered)) held.push(submodule);
  }
  agreed.pins = held;
  const loose = new Set(submodulesIn(entries));
  for (const { path } of held) loose.delete(toRaw(path));
  if (loose.size === 0) return;
  // The tag of an entry that has the mark is in lower case, and that of a conflict is M.
  const unmarked = (await git.records(['ls-files', '-z', '-v'])).flatMap((record) =>
    /^[HS]/.test(record) && loose.has(record.slice(2)) ? record.slice(2) : [],
  );
  await markUnchanged(git, unmarked);
}
