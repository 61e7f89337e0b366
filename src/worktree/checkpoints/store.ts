// A checkpoint is one ref, to a tag object that points at the tree and carries a note. So it is there whole or not
// at all, and stays out of `git log --all`.
import { z } from 'zod';
import type { Snapshot } from '../../protocol/git-facts.ts';
import type { Checkpoint } from '../../protocol/merging.ts';
import { currentBranch, lookUp } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { inspect } from '../snapshot/caps.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';

/** For each worktree: so many from turns, and so many others. */
const KEPT = 100;
const MOST_PATHS = 1000;

const noteSchema = z.object({
  version: z.literal(1),
  at: z.string(),
  label: z.string(),
  fromTurn: z.boolean(),
  committed: z.string(),
  /** HEAD at the time, and its branch. */
  head: z.string().optional(),
  branch: z.string().nullish(),
  ignored: z.array(z.string()),
  /** Each path that the tree lacks, with its `stamp`. */
  skipped: z.array(z.tuple([z.string(), z.string()])),
});

export type Stored = z.infer<typeof noteSchema> & { id: string; tree: string };

export interface OfWorktree extends InWorktree {
  /** Stays the same through removal and restore. */
  key: string;
}

export const checkpointsName = (key: string): string => `checkpoints/${key}`;
const folderOf = (key: string): string => `refs/canopy/${checkpointsName(key)}/`;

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
  const listing = await git.text(['for-each-ref', '--sort=version:refname', format, folderOf(key)]);
  const rows = [...listing.matchAll(/^(\d+) (\w*) ([^\n]*)/gm)];
  const all = rows.flatMap(([, id = '', tree = '', text = '']) => {
    const note = parseNote(text);
    return note ? { ...note, id, tree } : [];
  });
  return { all, lastId: Number(rows.at(-1)?.[1] ?? 0) };
}

export function describe({ id, at, label, tree, committed, skipped }: Stored, previous?: Stored): Checkpoint {
  return { id, at, label, tree, from: previous?.tree ?? committed, lacks: skipped.map(([path]) => path) };
}

type Files = Pick<Snapshot, 'tree' | 'skipped' | 'ignored'>;

export async function saveCheckpoint(git: Git, key: string, files: Files, label: string, fromTurn = false) {
  const [{ all, lastId }, [head, committed], branch] = await Promise.all([
    readCheckpoints(git, key),
    lookUp(git, ['HEAD', 'HEAD^{tree}']),
    currentBranch(git),
  ]);
  const { tree } = files;
  const id = String(lastId + 1);
  const note: z.infer<typeof noteSchema> = {
    version: 1,
    at: new Date().toISOString(),
    label,
    fromTurn,
    committed: committed?.id ?? tree,
    head: head?.id,
    branch,
    ignored: files.ignored.slice(0, MOST_PATHS),
    skipped: files.skipped.slice(0, MOST_PATHS).map(({ path }) => [path, stamp(git.path, path)]),
  };
  const tagger = `canopy <canopy@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const input = `object ${tree}\ntype tree\ntag ${id}\ntagger ${tagger}\n\n${JSON.stringify(note)}\n`;
  const tag = await git.text(['mktag'], { input });
  const surplus = all.filter((each) => each.fromTurn === fromTurn).slice(0, 1 - KEPT);
  const commands = [
    `create ${folderOf(key)}${id} ${tag}`,
    ...(head ? [`update ${folderOf(key)}head-${id} ${head.id}`] : []),
    ...surplus.flatMap((old) => [`delete ${folderOf(key)}${old.id}`, `delete ${folderOf(key)}head-${old.id}`]),
  ];
  await git.text(['update-ref', '--no-deref', '--stdin'], { input: `${commands.join('\n')}\n` });
  return describe({ ...note, id, tree }, all.at(-1));
}

export async function takeCheckpoint(request: OfWorktree & { label: string }): Promise<Checkpoint> {
  const git = await Git.open(request);
  return saveCheckpoint(git, request.key, await takeSnapshot(git), request.label);
}

/** Null if the latest checkpoint has these files already. */
export async function checkpointTurn(
  request: OfWorktree & { label: string; files: Files },
): Promise<Checkpoint | null> {
  const git = await Git.open(request);
  const { all } = await readCheckpoints(git, request.key);
  if (all.at(-1)?.tree === request.files.tree) return null;
  return saveCheckpoint(git, request.key, request.files, request.label, true);
}

export async function listCheckpoints(request: OfWorktree): Promise<Checkpoint[]> {
  const { all } = await readCheckpoints(await Git.open(request), request.key);
  return all.map((each, index) => describe(each, all[index - 1]));
}
