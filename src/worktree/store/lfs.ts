// A tree holds only a pointer to a file in Git LFS. The file itself has to follow it into the store, and out again.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { share } from './borrow.ts';

const POINTER_BYTES = { least: 100, most: 1024 };
const BATCH = 20_000;
const MOST_REMEMBERED = 500_000;

/** By object id, the path of its file in a folder of Git LFS, or null if it is no pointer. */
const known = new Map<string, string | null>();

/** The objects that `rev-list` selects, less any that are missing, as from a partial clone. */
export const listObjects = (git: Git, revisions: string[], ...options: string[]): Promise<string[]> =>
  git.lines(['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--stdin', ...options], revisions);

/** The files that the pointers among these objects stand for. */
export async function lfsFiles(git: Git, objects: string[]): Promise<string[]> {
  if (known.size > MOST_REMEMBERED) known.clear();
  const files = new Map(objects.map((id) => [id, known.get(id)]));
  const unknown = objects.filter((id) => files.get(id) === undefined);
  for (let at = 0; at < unknown.length; at += BATCH) {
    const found = (await lookUp(git, unknown.slice(at, at + BATCH))).filter((object) => object !== null);
    const small = found.filter(
      ({ type, size }) => type === 'blob' && size >= POINTER_BYTES.least && size <= POINTER_BYTES.most,
    );
    const contents = await git.text(['cat-file', '--batch'], { input: small.map(({ id }) => `${id}\n`).join('') });
    for (const { id } of found) files.set(id, null);
    const pointers = contents.matchAll(/^(\w+) blob \d+\nversion \S+\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})$/gm);
    for (const [, id = '', file, a, b] of pointers) files.set(id, `objects/${a}/${b}/${file}`);
  }
  for (const [id, file] of files) if (file !== undefined) known.set(id, file);
  return [...files.values()].filter((file) => typeof file === 'string');
}

/** Gives one folder of Git LFS the files that another has for some objects, which are listed only if it has any. */
export async function shareLfsFiles(git: Git, from: string, to: string, objects: () => Promise<string[]>) {
  if (!existsSync(join(from, 'objects'))) return;
  for (const file of await lfsFiles(git, await objects())) {
    if (existsSync(join(from, file))) share(join(from, file), join(to, file));
  }
}
