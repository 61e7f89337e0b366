import { existsSync } from 'node:fs';
import type { SkippedPath } from '../../protocol/git-facts.ts';
import { SUBMODULE } from '../git/objects.ts';
import { fromRaw, onDisk } from '../git/raw-path.ts';
import { type Git, GitFailure } from '../git/runner.ts';
import { admitUntracked, inspect, skip } from './caps.ts';
import { indexRecord, removalRecord, setEntries, withIndexCopy } from './private-index.ts';

const ATTEMPTS = 3;

export interface WorkingTree {
  tree: string;
  skipped: SkippedPath[];
  /** Those that are checked out. */
  submodules: string[];
}

interface IndexEntry {
  /** As in `ls-files -v`: `H` for an ordinary entry. */
  tag: string;
  mode: string;
  id: string;
  path: string;
}

export const workingTree = (git: Git): Promise<WorkingTree> => withIndexCopy(git, writeWorkingTree);

/** Brings a private index up to date with the files, and writes it as a tree. */
export async function writeWorkingTree(git: Git): Promise<WorkingTree> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await stageAndWrite(git);
    } catch (error) {
      // Git gives up on a file that shrinks or vanishes while it is being read.
      if (!(error instanceof GitFailure) || attempt === ATTEMPTS) throw error;
    }
  }
}

// Not `git add --all`: that runs `git status` in each submodule, under the submodule's own config.
async function stageAndWrite(git: Git): Promise<WorkingTree> {
  const closedDirectories: SkippedPath[] = [];
  const onWarnings = (text: string) => {
    for (const [, path = ''] of text.matchAll(/could not open directory '(.*)': Permission denied/g)) {
      closedDirectories.push(skip(path, 'unreadable'));
    }
  };
  const [listing, differences] = await Promise.all([
    git.records(['ls-files', '-z', '-v', '--stage', '--others', '--exclude-standard'], undefined, { onWarnings }),
    git.records(['diff-files', '-z', '--name-status', '--no-renames', '--ignore-submodules=dirty']),
  ]);
  const untracked = listing.filter((record) => record.startsWith('?')).map((record) => record.slice(2));
  const indexed = listing.filter((record) => !record.startsWith('?'));
  const statusOf = new Map(differences.flatMap((status, at) => (at % 2 ? [] : [[differences[at + 1], status]])));

  // Nearly all are ordinary and unchanged, and not worth parsing.
  const entries = indexed
    .filter((record) => !record.startsWith('H') || record.startsWith(`H ${SUBMODULE}`) || statusOf.has(pathIn(record)))
    .map(parseEntry);

  const { admitted, skipped } = admitUntracked(git.path, untracked, indexed.map(pathIn));
  const records: string[] = [];
  const changed: string[] = [];
  for (const { tag, mode, id, path } of new Map(entries.map((entry) => [entry.path, entry])).values()) {
    if (tag === 'H' && !statusOf.has(path)) continue;
    const found = statusOf.get(path) === 'D' ? 'gone' : inspect(git.path, path);
    // Outside a sparse checkout, not deleted.
    if (found === 'gone' && tag.toUpperCase() === 'S') continue;
    if (found === 'gone' || (found !== 'unreadable' && found.isDirectory() && mode !== SUBMODULE)) {
      records.push(removalRecord(id, path));
      if (isRepository(git, path)) skipped.push(skip(`${path}/`, 'nested-repository'));
      continue;
    }
    // Entering it anew drops conflict stages, and the assume-unchanged and skip-worktree marks that hide edits.
    if (tag !== 'H') records.push(indexRecord(mode, id, path));
    if (found === 'unreadable') skipped.push(skip(path, 'unreadable', true));
    else changed.push(path);
  }

  await setEntries(git, records);
  const files = [...changed, ...admitted];
  for (const path of await stageFiles(git, files)) skipped.push(skip(path, 'encoding', changed.includes(path)));
  const submodules = entries.filter(({ mode, path }) => mode === SUBMODULE && isRepository(git, path));
  return {
    // A partial clone lacks the blobs outside its sparse checkout.
    tree: await git.text(['write-tree', '--missing-ok']),
    skipped: [...new Map([...skipped, ...closedDirectories].map((entry) => [entry.path, entry])).values()],
    submodules: [...new Set(submodules.map(({ path }) => fromRaw(path)))],
  };
}

/** Returns the files that git cannot convert from their encoding. It gives up on all of them for the sake of one. */
async function stageFiles(git: Git, files: string[]): Promise<string[]> {
  const stage = (paths: string[]) =>
    git.records(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], paths);
  const isRejection = (error: unknown) => error instanceof GitFailure && /\bBOM\b|\bencod(e|ing)\b/.test(error.message);
  try {
    if (files.length > 0) await stage(files);
    return [];
  } catch (error) {
    if (!isRejection(error)) throw error;
    const answers = await git.records(['check-attr', '-z', '--stdin', 'working-tree-encoding'], files);
    const encoded = new Set(files.filter((_, index) => answers[index * 3 + 2] !== 'unspecified'));
    await stage(files.filter((path) => !encoded.has(path)));
    const rejected: string[] = [];
    for (const path of encoded)
      await stage([path]).catch((failure) => (isRejection(failure) ? rejected.push(path) : Promise.reject(failure)));
    return rejected;
  }
}

export const isRepository = (git: Git, rawPath: string): boolean => existsSync(onDisk(git.path, `${rawPath}/.git`));

const pathIn = (record: string): string => record.slice(record.indexOf('\t') + 1);

function parseEntry(record: string): IndexEntry {
  const [tag = '', mode = '', id = ''] = record.split(' ', 3);
  return { tag, mode, id, path: pathIn(record) };
}
