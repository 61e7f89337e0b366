// Reads what git has on each side of a sandbox. All that comes from inside is checked for its form.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git/runner.ts';
import { type Entries, LIST_INDEX, parseEntries } from './index-entries.ts';
import type { Inside } from './inside.ts';

export interface Side {
  /** A ref's name, or a commit. */
  head: string;
  refs: Record<string, string>;
  /** The text of MERGE_HEAD, or nothing. */
  merging: string;
  mergeMessage: string;
  entries: Entries;
}

const LIST_REFS = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'];

const parseRefs = (listing: string): Side['refs'] =>
  Object.fromEntries([...listing.matchAll(/^([0-9a-f]{40,64}) (refs\/[^ \n]+)$/gm)].map(([, id, ref]) => [ref, id]));

const mergeHeads = (text: string) => (/^([0-9a-f]{40,64}\n)+$/.test(text) ? text : '');

export async function readOutside(git: Git): Promise<Side> {
  const { own } = git.directories;
  const file = (name: string) => (existsSync(join(own, name)) ? readFileSync(join(own, name), 'utf8') : '');
  const [branch, refs, index] = await Promise.all([
    git.textOrNull(['symbolic-ref', '-q', 'HEAD']),
    git.text(LIST_REFS),
    git.bytes(LIST_INDEX),
  ]);
  return {
    head: branch ?? (await git.text(['rev-parse', 'HEAD'])),
    refs: parseRefs(refs),
    merging: mergeHeads(file('MERGE_HEAD')),
    mergeMessage: file('MERGE_MSG'),
    entries: parseEntries(index.toString('latin1')),
  };
}

const OPERATIONS: Record<string, string> = {
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
};

const READ = `set -e
  part() { printf '\\0'; }
  file() { if test -f "$GIT_DIR/$1"; then head -c 65536 "$GIT_DIR/$1" | tr -d '\\0'; fi; part; }
  git symbolic-ref -q HEAD || git rev-parse HEAD; part
  git "$@" refs/stash; part
  file MERGE_HEAD; file MERGE_MSG
  for name in ${Object.keys(OPERATIONS).join(' ')}; do if test -e "$GIT_DIR/$name"; then echo $name; break; fi; done; part
  test -f "$GIT_DIR/index" || git read-tree HEAD
  git ${LIST_INDEX.join(' ')}`;

export async function readInside(inside: Inside): Promise<Side & { operation: string | undefined }> {
  const parts = (await inside.script(READ, LIST_REFS)).toString('latin1').split('\0');
  const [head = '', refs = '', merging = '', mergeMessage = '', operation = ''] = parts
    .splice(0, 5)
    .map((part) => Buffer.from(part, 'latin1').toString());
  return {
    head: head.trim(),
    refs: parseRefs(refs),
    merging: mergeHeads(merging),
    mergeMessage,
    operation: Object.entries(OPERATIONS).find(([name]) => name === operation.trim())?.[1],
    entries: parseEntries(parts.join('\0')),
  };
}
