// Each side has an index of its own. Only entries cross, as text that git checks, and never the file itself.
import { existsSync, readFileSync } from 'node:fs';
import { UserError } from '../../store/errors.ts';
import { writeAtomically } from '../../store/stored-file.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { SUBMODULE } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { SandboxFolder } from './folder.ts';

/** By raw path, the lines of `ls-files -t --stage` without the path. A conflicted file has several. */
export type Entries = Map<string, string>;

interface Side {
  bytes(args: string[], options?: { input?: Uint8Array }): Promise<Buffer>;
}

const ENTRY = /^([A-Z]) ([0-7]{6} [0-9a-f]{40,64} [0-3])\t(.+)$/s;

export const LIST_INDEX = ['ls-files', '-z', '-t', '--stage'];

export function parseEntries(listing: string): Entries {
  const entries: Entries = new Map();
  for (const record of listing.split('\0')) {
    const [, tag, entry, path] = ENTRY.exec(record) ?? [];
    if (path) entries.set(path, `${entries.get(path) ?? ''}${tag === 'S' ? 'S' : 'H'} ${entry}\n`);
  }
  return entries;
}

const linesOf = (entry = '') => entry.split('\n').slice(0, -1);

/** Records the entries that both sides now have. */
export function writeAgreedEntries({ index }: SandboxFolder, entries: Entries): Promise<void> {
  const records = [...entries].flatMap(([path, entry]) => linesOf(entry).map((line) => `${line}\t${path}\0`));
  return writeAtomically(index, Buffer.from(records.join(''), 'latin1').toString('base64'));
}

export const readAgreedEntries = ({ index }: SandboxFolder): Entries | undefined =>
  existsSync(index) ? parseEntries(Buffer.from(readFileSync(index, 'utf8'), 'base64').toString('latin1')) : undefined;

export const differing = (a: Entries, b: Entries): string[] =>
  [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));

export const blobsAt = (entries: Entries, paths: string[]): string[] =>
  paths
    .flatMap((path) => linesOf(entries.get(path)))
    .flatMap((line) => (line.startsWith(SUBMODULE, 2) ? [] : (line.split(' ')[2] ?? [])));

const updateIndex = (side: Side, flags: string[], records: string[]) =>
  side.bytes(['update-index', '-z', ...flags], { input: Buffer.from(`${records.join('\0')}\0`, 'latin1') });

/** Makes these paths in a side's index as they are in `entries`. */
export async function copyEntries(to: Side, entries: Entries, paths: string[], idLength: number): Promise<void> {
  if (paths.length === 0) return;
  // Removals come first, since a file may take the place of a folder, or a conflict that of a file.
  const removals = paths.map((path) => `0 ${'0'.repeat(idLength)}\t${path}`);
  const additions = paths.flatMap((path) => linesOf(entries.get(path)).map((line) => `${line.slice(2)}\t${path}`));
  await updateIndex(to, ['--index-info'], [...removals, ...additions]);
  const leftOut = paths.filter((path) => entries.get(path)?.startsWith('S'));
  if (leftOut.length > 0) await updateIndex(to, ['--skip-worktree', '--stdin'], leftOut);
}

export async function markUnchanged(side: Side, paths: string[]): Promise<void> {
  if (paths.length > 0) await updateIndex(side, ['--assume-unchanged', '--stdin'], paths);
}

/**
 * As `copyEntries`, for what a sandbox has staged. A repository that is not among the `pinned` ones is entered with the
 * mark that says it is unchanged, so that git outside never runs in it.
 */
export async function takeEntries(to: Side, entries: Entries, paths: string[], idLength: number, pinned: string[]) {
  const loose = new Set(
    paths.filter((path) => entries.get(path)?.includes(` ${SUBMODULE} `) && !pinned.includes(path)),
  );
  // A conflict cannot have that mark.
  const conflict = [...loose].find((path) => !entries.get(path)?.endsWith(' 0\n'));
  if (conflict) throw new UserError(`the submodule ${visibleText(fromRaw(conflict))} has a conflict`);
  await copyEntries(
    to,
    entries,
    paths.filter((path) => !loose.has(path)),
    idLength,
  );
  const marking: Side = { bytes: (args, options) => to.bytes(['-c', 'core.ignoreStat=true', ...args], options) };
  await copyEntries(marking, entries, [...loose], idLength);
}
