// Finding what the store holds and the state folder does not list, and letting go of what nothing lists.
import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { RESTORABLE_DAYS } from '../../protocol/merging.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { checkpointsName, readCheckpoints } from '../checkpoints/checkpoints.ts';
import { gitDirectories } from '../git/directories.ts';
import { currentBranch } from '../git/objects.ts';
import { Git, type InProject } from '../git/runner.ts';
import { notices } from '../notices.ts';
import { openToLook } from '../open.ts';
import { asideFor, parkedGitDirectory } from '../removal/park.ts';
import { drop } from './keep.ts';
import { belongsTo, isLinked, namesIn, realPath, registered, relink } from './links.ts';
import { deleteRecord, readRecord, readRecords, recordedKeys, type WorktreeRecord, writeRecord } from './records.ts';
import { branchIn, inferRecord, matchKeys, savedKeys } from './unrecorded.ts';

const KEPT_MS = RESTORABLE_DAYS * 24 * 3600_000;

interface Request extends InProject {
  /** The folder in which this repository's worktrees are made. */
  folder: string;
  branchPrefix: string;
}

export type FoundRecord = WorktreeRecord & { key?: string | undefined };

/** Undefined for a repository in which nothing was ever saved, so that looking at one leaves no store behind. */
async function openIfUsed(request: InProject): Promise<Git | undefined> {
  const where = { ...request, path: request.root };
  const hasOldRefs = async () => (await Git.open(where)).text(['for-each-ref', '--count=1', 'refs/canopy']);
  return existsSync(gitDirectories(request.root).store) || (await hasOldRefs()) ? openToLook(where) : undefined;
}

/** Whether this repository is a copy of the one that made the record, which still has it. */
const isCopied = async (common: string, key: string, record: WorktreeRecord): Promise<boolean> =>
  realPath(record.common) !== realPath(common) && (await readRecord(join(record.common, 'canopy'), key)) !== undefined;

/** The keys of all that a repository has saved, by which it is known after a move. It changes nothing. */
export async function keysIn(request: InProject): Promise<string[]> {
  const git = await Git.open({ ...request, path: request.root });
  const { store } = gitDirectories(request.root);
  const old = await git.text(['for-each-ref', '--format=%(refname)', 'refs/canopy/checkpoints', 'refs/canopy/removed']);
  return [...(await recordedKeys(store)), ...old.split('\n').flatMap((ref) => ref.split('/')[3] ?? [])];
}

/**
 * The worktrees of a project that the state folder does not know. Of those with no record, it takes the ones in
 * canopy's folder: all if canopy is `known` to have been here, and otherwise those on a branch named as it would.
 */
export async function findWorktrees(request: Request & { known: boolean; listed: string[] }): Promise<FoundRecord[]> {
  const { common, store } = gitDirectories(request.root);
  const folder = realPath(request.folder);
  const records = await readRecords(store);
  const found: FoundRecord[] = [];
  const isTaken = (path: string) => request.listed.includes(path) || found.some((each) => each.path === path);
  // The newest first, since a path may have been used again.
  for (const [key, record] of [...records].reverse()) {
    if (!record || record.forgottenAt) continue;
    const home = join(folder, record.name);
    const inPlace = isLinked(common, record.path);
    if (record.removal && (!inPlace || existsSync(parkedGitDirectory({ common, aside: asideFor(home, key) }))))
      continue;
    const path = inPlace ? record.path : await relink(common, record.path, [home]);
    if (isTaken(path ?? home) || (!path && (existsSync(home) || (await isCopied(common, key, record))))) continue;
    if (!path && registered(common).some((each) => each.path === record.path) && existsSync(record.path)) {
      const where = visibleText(record.path);
      notices.emit('warning', `If ${where} is this repository's worktree, run "git worktree repair" with that path.`);
    }
    found.unshift({ ...record, key, path: path ?? home, external: record.external && !!path });
  }

  const inFolder = registered(common).filter(
    ({ path, linked }) => linked && dirname(path) === folder && !isTaken(path),
  );
  if (inFolder.length === 0) return found;
  const repository = await Git.open({ ...request, path: request.root });
  const others = (
    await Promise.all(inFolder.map(async (each) => ({ ...each, branch: await branchIn(repository, each.directory) })))
  ).filter(({ branch }) => request.known || branch?.startsWith(request.branchPrefix));
  if (others.length === 0) return found;
  const git = await openIfUsed(request);
  const unrecorded = git ? (await savedKeys(git)).filter((key) => !records.has(key)) : [];
  const keys = git && (await matchKeys(git, unrecorded, others));
  const base = (await currentBranch(repository)) ?? 'HEAD';
  for (const { path, branch } of others) {
    const guessed = { name: basename(path), branch, base, external: false, sandboxed: false };
    found.push({ ...guessed, key: keys?.get(path), path, common });
  }
  return found;
}

/** Restoring writes to these two folders and expiry deletes them, so neither may lead anywhere else. */
function isConfined(common: string, aside: string): boolean {
  const parked = parkedGitDirectory({ common, aside });
  const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  try {
    const inside = namesIn(parked).map((name) => join(parked, name));
    const paths = [dirname(aside), aside, join(aside, '.git'), dirname(parked), parked, join(common, 'worktrees')];
    return ![...paths, ...inside].some(isLink) && (!existsSync(parked) || belongsTo(common, parked));
  } catch {
    return false;
  }
}

interface Known {
  /** The worktrees that the state folder lists. */
  listed: { key: string; name: string; path: string; external: boolean }[];
  removed: { key: string; name: string }[];
}

/**
 * Returns the removed worktrees that the state folder lacks, and the keys of those that another host has restored.
 * Whatever else nothing lists is marked as forgotten, and is dropped once it has been so for long enough.
 */
export async function reviewRecords(request: Request & Known) {
  const { listed, removed, branchPrefix } = request;
  const result = { found: [] as (WorktreeRecord & { key: string })[], restored: [] as string[] };
  const git = await openIfUsed(request);
  if (!git) return result;
  const { common, store } = gitDirectories(request.root);
  const [saved, records] = [await savedKeys(git), await readRecords(store)];
  const folder = realPath(request.folder);
  const ownFolders = [folder, ...listed.flatMap(({ path, external }) => (external ? [] : dirname(path)))];

  for (const key of new Set([...records.keys(), ...saved])) {
    const stored = records.get(key);
    const isListed = listed.some((each) => each.key === key);
    // Another host has let go of it, and would in time drop the checkpoints that this one still shows.
    if (isListed && stored?.forgottenAt && !stored.removal)
      await writeRecord(store, key, { ...stored, forgottenAt: undefined });
    if (stored === null || isListed) continue;
    const isRemoved = removed.some((each) => each.key === key);
    const infer = async () => inferRecord(git, key, { base: (await currentBranch(git)) ?? 'HEAD', branchPrefix });
    const record = stored ?? (isRemoved ? undefined : await infer());
    if (!record) continue;
    const { name, removal, forgottenAt } = record;
    const isInUse = isLinked(common, record.path) && !listed.some(({ path }) => path === record.path);
    if (!removal && !forgottenAt && isInUse) {
      if (isRemoved) result.restored.push(key);
      continue;
    }
    if (isRemoved) continue;

    if (removal && !forgottenAt) {
      const homes = ownFolders.map((each) => join(each, name));
      const path = homes.find((home) => existsSync(asideFor(home, key))) ?? join(folder, name);
      const isOriginals = path === record.path && (await isCopied(common, key, record));
      if (!isOriginals && isConfined(common, asideFor(path, key))) {
        result.found.push({
          ...record,
          key,
          path,
          common,
          removal: { ...removal, at: Math.min(removal.at, Date.now()) },
        });
        continue;
      }
    }
    if (!forgottenAt || forgottenAt > Date.now()) {
      await writeRecord(store, key, { ...record, forgottenAt: Date.now() });
    } else if (!saved.includes(key) || forgottenAt + KEPT_MS < Date.now()) {
      const namesakes = [...records].filter(([other, each]) => other !== key && each?.name === name);
      const isNameInUse = namesakes.length > 0 || [...listed, ...removed].some((each) => each.name === name);
      for (const kept of [checkpointsName(key), `removed/${key}`, ...(isNameInUse ? [] : [`review/${name}`])])
        await drop(git, kept);
      await deleteRecord(store, key);
      records.delete(key);
    }
  }
  return result;
}

/** The files of a worktree's latest checkpoint, if that was taken on this commit. */
export async function latestFilesOn(request: InProject & { key: string; head: string | null }) {
  const latest = (await readCheckpoints(await openToLook({ ...request, path: request.root }), request.key)).all.at(-1);
  return latest?.head === request.head ? latest.tree : undefined;
}
