// A checkpoint is a ref in the store, to a tag object that points at the tree and carries a note. A second ref, made
// with it, holds the commit that HEAD was at.
import { z } from 'zod';
import type { Snapshot } from '../../protocol/git-facts.ts';
import type { Checkpoint } from '../../protocol/merging.ts';
import { privateAmong } from '../checkout/permissions.ts';
import { withMutex } from '../git/mutex.ts';
import { currentBranch, lookUp } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { inspect } from '../snapshot/caps.ts';
import { hold, refsOf, updateRefs } from '../store/keep.ts';
import { inStore } from '../store/store.ts';

/** For each worktree: so many from turns, and so many others. */
const KEPT = 100;
const MOST_PATHS = 1000;

const noteSchema = z.object({
  version: z.literal(1),
  at: z.string(),
  label: z.string(),
  fromTurn: z.boolean(),
  prompt: z.string().optional(),
  committed: z.string(),
  /** HEAD at the time, and its branch. */
  head: z.string().optional(),
  branch: z.string().nullish(),
  /** Commits whose work a rewind had undone by then, though they stayed on the branch. */
  stranded: z.array(z.string()).optional(),
  /** The same, once the rewind that this checkpoint undoes has been made. */
  strandedAfter: z.array(z.string()).optional(),
  ignored: z.array(z.string()),
  /** Of the files that differ from the commit, those that were private. The paths are raw. */
  privateFiles: z.array(z.tuple([z.string(), z.int()])).optional(),
  /** Each path that the tree lacks, with its `stamp`. */
  skipped: z.array(z.tuple([z.string(), z.string()])),
});

export type Stored = z.infer<typeof noteSchema> & { id: string; tree: string };

export interface OfWorktree extends InWorktree {
  /** Stays the same through removal and restore. */
  key: string;
}

export const checkpointsName = (key: string): string => `checkpoints/${key}`;
const folderOf = (key: string): string => refsOf(checkpointsName(key));

/** Changes when a file does, or when a folder goes. */
export function stamp(worktree: string, path: string): string {
  const found = inspect(worktree, toRaw(path));
  if (typeof found === 'string') return found;
  return found.isDirectory() ? 'folder' : `${found.size} ${found.mtimeMs}`;
}

function parseNote(text: string) {
  try {
    return noteSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Oldest first. One whose note cannot be read, as from a newer canopy, is left alone, and only its id counts. */
export async function readCheckpoints(git: Git, key: string): Promise<{ all: Stored[]; lastId: number }> {
  const format = '--format=%(refname:lstrip=-1) %(object) %(contents:subject)';
  const listing = await inStore(git).text(['for-each-ref', '--sort=version:refname', format, folderOf(key)]);
  const rows = [...listing.matchAll(/^(\d+) (\w*) ([^\n]*)/gm)];
  const all = rows.flatMap(([, id = '', tree = '', text = '']) => {
    const note = parseNote(text);
    return note ? { ...note, id, tree } : [];
  });
  return { all, lastId: Number(rows.at(-1)?.[1] ?? 0) };
}

export function describe({ id, at, label, tree, committed, skipped, prompt }: Stored, previous?: Stored): Checkpoint {
  return {
    id,
    at,
    label,
    tree,
    from: previous?.tree ?? committed,
    lacks: skipped.map(([path]) => path),
    prompt: prompt ?? null,
  };
}

/** Without a `head`, they go with the commit that HEAD is at now. */
export type Files = Pick<Snapshot, 'tree'> & Partial<Pick<Snapshot, 'head' | 'skipped' | 'ignored'>>;

type Extras = Partial<Pick<Stored, 'fromTurn' | 'strandedAfter' | 'prompt'>>;

/** The commits whose work has been rewound, as of the latest of these checkpoints. */
export const strandedBy = (all: Stored[]): string[] | undefined => all.at(-1)?.strandedAfter ?? all.at(-1)?.stranded;

export const saveCheckpoint = (git: Git, key: string, files: Files, label: string, extras: Extras = {}) =>
  withMutex(`checkpoints of ${key}`, () => save(git, key, files, label, extras));

async function save(git: Git, key: string, files: Files, label: string, extras: Extras): Promise<Checkpoint> {
  const { fromTurn = false, strandedAfter, prompt } = extras;
  const { tree, head: at = 'HEAD', skipped = [], ignored = [] } = files;
  const [{ all, lastId }, [head, committed], branch] = await Promise.all([
    readCheckpoints(git, key),
    lookUp(git, [at, `${at}^{tree}`]),
    currentBranch(git),
  ]);
  const id = String(lastId + 1);
  const note: z.infer<typeof noteSchema> = {
    version: 1,
    at: new Date().toISOString(),
    label,
    fromTurn,
    prompt,
    committed: committed?.id ?? tree,
    head: head?.id,
    branch,
    stranded: strandedBy(all),
    strandedAfter,
    privateFiles: privateAmong(git.path, await pathsBetween(git, committed?.id ?? tree, tree)),
    ignored: ignored.slice(0, MOST_PATHS),
    skipped: skipped.slice(0, MOST_PATHS).map(({ path }) => [path, stamp(git.path, path)]),
  };
  const tagger = `canopy <canopy@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const input = `object ${tree}\ntype tree\ntag ${id}\ntagger ${tagger}\n\n${JSON.stringify(note)}\n`;
  await hold(git, [tree, ...(head ? [head.id] : [])]);
  const tag = await inStore(git).text(['mktag'], { input });
  const surplus = all.filter((each) => each.fromTurn === fromTurn).slice(0, 1 - KEPT);
  const commands = [
    `create ${folderOf(key)}${id} ${tag}`,
    ...(head ? [`update ${folderOf(key)}head-${id} ${head.id}`] : []),
    ...surplus.flatMap((old) => [`delete ${folderOf(key)}${old.id}`, `delete ${folderOf(key)}head-${old.id}`]),
  ];
  try {
    await updateRefs(git, commands);
  } catch (error) {
    // Another host may have taken the number in the meantime.
    if ((await readCheckpoints(git, key)).lastId === lastId) throw error;
    return save(git, key, files, label, extras);
  }
  return describe({ ...note, id, tree }, all.at(-1));
}
