// The store's record of each worktree, by which saved work is found again when the state folder no longer lists it.
// A repository that was handed over may bring records. So one holds no command and no approval, and its paths are only
// hints, which are checked before anything is done there.
import { lstat, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { codeOf, UserError } from '../../store/errors.ts';
import { isNewer, upgrade, writeAtomically } from '../../store/stored-file.ts';
import { visibleText } from '../../terminal/visible-text.ts';

const MOST_BYTES = 64 * 1024;

export const KEY = /^[1-9]\d{0,14}$/;
export const plainName = z.string().regex(/^[^-./\p{Cc}][^/\p{Cc}]{0,199}$/u);
export const refName = z.string().regex(/^(?!.*\.\.)[^-/ \p{Cc}][^ \p{Cc}]*$/u);
const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
const time = z.int().min(0).max(1e15);

const schema = z.object({
  name: plainName,
  /** Where the worktree and the repository's git directory were. After a move, it is looked for by its name. */
  path: z.string().startsWith('/'),
  common: z.string().startsWith('/'),
  branch: refName.nullable(),
  base: refName,
  external: z.boolean(),
  sandboxed: z.boolean(),
  removal: z.object({ at: time, gitName: plainName, head: objectId.nullable(), tree: objectId }).optional(),
  /** Since when nothing has listed it. */
  forgottenAt: time.optional(),
});
const format = { version: 1, schema };

export type WorktreeRecord = z.infer<typeof schema>;

const fileOf = (store: string, key: string): string => join(store, 'records', `${key}.json`);

async function requireRealFolders(store: string): Promise<void> {
  for (const folder of [store, join(store, 'records')]) {
    const found = await lstat(folder).catch(() => undefined);
    if (found && !found.isDirectory()) throw new UserError(`${visibleText(folder)} is not a folder. Move it away.`);
  }
}

/** Undefined if it is missing or damaged. Null if it is a newer canopy's or another user's, and so to be left alone. */
export async function readRecord(store: string, key: string): Promise<WorktreeRecord | null | undefined> {
  try {
    const found = await lstat(fileOf(store, key));
    if (!found.isFile() || found.size > MOST_BYTES) return undefined;
    const stored = JSON.parse(await readFile(fileOf(store, key), 'utf8'));
    return isNewer(stored, format) ? null : upgrade(stored, format);
  } catch (error) {
    return codeOf(error) === 'EACCES' ? null : undefined;
  }
}

export async function recordedKeys(store: string): Promise<string[]> {
  const names = await readdir(join(store, 'records')).catch(() => []);
  return names.flatMap((name) => (name.endsWith('.json') ? name.slice(0, -5) : [])).filter((key) => KEY.test(key));
}

/** By key, oldest first. */
export async function readRecords(store: string): Promise<Map<string, WorktreeRecord | null>> {
  await requireRealFolders(store);
  const records = new Map<string, WorktreeRecord | null>();
  for (const key of (await recordedKeys(store)).sort()) {
    const record = await readRecord(store, key);
    if (record !== undefined) records.set(key, record);
  }
  return records;
}

export async function writeRecord(store: string, key: string, record: WorktreeRecord): Promise<void> {
  await requireRealFolders(store);
  const before = await readRecord(store, key);
  if (before === null || JSON.stringify(before) === JSON.stringify(schema.safeParse(record).data ?? null)) return;
  const { mode } = await stat(join(dirname(store), 'objects'));
  await mkdir(join(store, 'records'), { recursive: true, mode });
  await writeAtomically(fileOf(store, key), `${JSON.stringify({ version: format.version, ...record })}\n`);
}

export const deleteRecord = (store: string, key: string): Promise<void> => rm(fileOf(store, key), { force: true });
