// Where a sandbox's git directory lives, and what canopy remembers about it. The folder is in the worktree's own git
// directory, so it is parked and restored with that. A sandbox can write only `git` in it.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../store/errors.ts';
import { fromNewerCanopy, isNewer, upgrade } from '../../store/stored-file.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { setText } from '../store/store.ts';

/** Where a sandbox sees what it is lent. Git LFS looks for its files beside the objects. */
export const LENT = { objects: '/run/canopy/objects', lfs: '/run/canopy/lfs', settings: '/run/canopy/settings' };

export function sandboxFolder(own: string) {
  const top = join(own, 'canopy-sandbox');
  return {
    top,
    git: join(top, 'git'),
    borrowed: join(top, 'borrowed'),
    settings: join(top, 'settings'),
    record: join(top, 'agreed.json'),
    index: join(top, 'agreed-index'),
  };
}

export type SandboxFolder = ReturnType<typeof sandboxFolder>;

/** A file or folder in the worktree that no sandbox can replace. */
const pin = z.object({ path: z.string(), isReadOnly: z.boolean(), identity: z.string() });

export type Pin = z.infer<typeof pin>;

/** What the two sides had when they last agreed. Whichever differs from it is the one that has changed. */
const schema = z.object({
  /** The one ref that comes back. */
  branch: z.string().startsWith('refs/heads/'),
  /** The HEAD outside: a ref's name, or a commit. */
  head: z.string(),
  refs: z.record(z.string(), z.string()),
  merging: z.string(),
  /** Why the branch outside is not all that git has inside, as a clause. */
  obstacle: z.string().optional(),
  /** Why its commits were not brought back. */
  refusal: z.string().optional(),
  /** The stash and the branches that exist only inside. */
  onlyInside: z.array(z.string()).default([]),
  /** The submodules that every sandbox so far has had pinned. */
  pins: z.array(z.object({ path: z.string(), pins: z.array(pin) })).default([]),
});
const format = { version: 1, schema };

export type Agreed = z.infer<typeof schema>;

/** Undefined for a worktree in which no sandbox has had a git directory. */
export function readAgreed(own: string): Agreed | undefined {
  const { record } = sandboxFolder(own);
  if (!existsSync(record)) return undefined;
  try {
    const stored = JSON.parse(readFileSync(record, 'utf8'));
    if (isNewer(stored, format)) throw new UserError(fromNewerCanopy(visibleText(record)));
    return upgrade(stored, format);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${visibleText(record)} is damaged. Delete it, and restart the pane: no commit is lost.`);
  }
}

export const writeAgreed = ({ record }: SandboxFolder, agreed: Agreed): void =>
  setText(record, `${JSON.stringify({ version: format.version, ...agreed })}\n`);

/** A mount follows links, so none may be where one starts or ends. */
export function refuseLinks(paths: string[]): void {
  const link = paths.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  if (link) throw new UserError(`${visibleText(link)} is a symbolic link, which canopy never makes there. Remove it.`);
}

/** Refuses while a merge, an update or a push would act on something other than what the sandbox has. */
export function requireSandboxSettled(own: string): void {
  const { obstacle, refusal } = readAgreed(own) ?? {};
  if (refusal) throw new UserError(refusal);
  if (obstacle) throw new UserError(`In the sandbox, ${obstacle}. Have that put right there, and try again.`);
}
