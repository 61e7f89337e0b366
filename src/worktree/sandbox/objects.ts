// Objects cross in both directions: the repository's are lent, and the sandbox's are checked and then copied.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { lfsFolder } from '../git/isolation.ts';
import { type Git, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { objectFiles, share } from '../store/borrow.ts';
import { lfsFiles } from '../store/lfs.ts';
import type { SandboxFolder } from './folder.ts';
import type { Inside } from './inside.ts';

/** The sandbox reads hard links to the repository's object files, so no gc outside can take what it has built on. */
export function lendObjects(common: string, { borrowed }: SandboxFolder): void {
  const objects = join(common, 'objects');
  const lend = (file: string) => {
    // The mark tells git that what a partial clone's pack lacks is no damage.
    const mark = file.replace(/\.pack$/, '.promisor');
    if (mark !== file && existsSync(join(objects, mark))) share(join(objects, mark), join(borrowed, mark));
    return share(join(objects, file), join(borrowed, file));
  };
  // If a file has gone in the meantime, a gc is at work, and its new pack has to be found.
  while (!objectFiles(objects).every(lend));
}

async function receiveLfsFiles(git: Git, inside: Inside, objects: string[], quarantine: string): Promise<void> {
  for (const file of await lfsFiles(git, objects)) {
    const target = join(lfsFolder(git), file);
    if (existsSync(target)) continue;
    const content = await inside.script('! test -f "$GIT_DIR/lfs/$1" || cat "$GIT_DIR/lfs/$1"', [file], '', true);
    // A pointer can be committed without its file, as it can anywhere.
    if (content.length === 0) continue;
    if (createHash('sha256').update(content).digest('hex') !== basename(file))
      throw new UserError(`the Git LFS file ${basename(file)} does not match its name`);
    writeFileSync(join(quarantine, basename(file)), content);
    share(join(quarantine, basename(file)), target);
  }
}

/**
 * Copies objects, and all that they need, into the repository. As in a fetch with `transfer.fsckObjects`, they wait in
 * a quarantine until each has been hashed and checked and none is missing. `known` are tips that both sides have.
 */
export async function receiveObjects(git: Git, inside: Inside, wanted: string[], known: string[]): Promise<void> {
  if (wanted.length === 0) return;
  const { own, common } = git.directories;
  const revisions = [...wanted, ...new Set(known.map((id) => `^${id}`))];
  const pack = await inside.bytes(['pack-objects', '--revs', '--stdout', '--quiet'], {
    input: `${revisions.join('\n')}\n`,
  });
  const objects = join(common, 'objects');
  const quarantine = mkdtempSync(join(own, 'canopy-incoming-'));
  try {
    mkdirSync(join(quarantine, 'pack'));
    const checking = git.withObjects(quarantine, [objects]);
    await checking.bytes(['unpack-objects', '-q', '--strict'], { input: pack, timeoutMs: SLOW_TIMEOUT_MS });
    const listing = ['rev-list', '--objects', '--no-object-names', '--missing=allow-promisor', '--stdin'];
    await receiveLfsFiles(checking, inside, await checking.lines(listing, revisions), quarantine);
    for (const file of objectFiles(quarantine)) share(join(quarantine, file), join(objects, file));
  } finally {
    rmSync(quarantine, { recursive: true, force: true });
  }
}
