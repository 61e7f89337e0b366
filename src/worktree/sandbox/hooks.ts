// What it takes for one of the repository's hooks to work in a sandbox, which hides the main checkout.
import { readFile, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Hook } from '../git/hooks.ts';
import { lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';

/** The worktree's copy of a hook in the main checkout, if that is the same. Its neighbours are all in the sandbox. */
async function sameInWorktree(git: Git, file: string): Promise<string | undefined> {
  // Only a relative setting names a folder in each checkout, and only that folder is read-only in the sandbox.
  const setting = git.setting('core.hookspath');
  if (!setting || isAbsolute(setting)) return undefined;
  const copy = join(git.path, setting, basename(file));
  if ((await realpath(copy).catch(() => '')) !== copy) return undefined;
  const [theirs, ours] = await Promise.all([readFile(file), readFile(copy)]);
  return theirs.equals(ours) ? copy : undefined;
}

async function placeOf(git: Git, { source, command }: Hook, checkout: string) {
  if (source !== 'file') return { command, readable: [] };
  // Husky's files, which are in `_`, only call the real hooks one folder up. An agent can edit the worktree's.
  const isHuskys = basename(dirname(command)) === '_';
  const copy = !isHuskys && (await sameInWorktree(git, command));
  if (copy) return { command: copy, readable: [] };
  const folders = isHuskys ? [dirname(dirname(command))] : [command, await realpath(command)].map(dirname);
  return { command, readable: [command, ...folders.filter((folder) => folder !== checkout)] };
}

/** `prelude` is shell text that has to run there first. */
export async function hookInSandbox(git: Git, hook: Hook, checkout: string) {
  // The sandbox's git directory follows the branch, and has not seen the merge.
  const [before] = hook.event === 'post-merge' ? await lookUp(git, ['ORIG_HEAD']) : [];
  const prelude = before ? `git update-ref --no-deref ORIG_HEAD ${before.id}; ` : '';
  return { ...(await placeOf(git, hook, checkout)), prelude };
}
