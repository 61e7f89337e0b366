import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { sortHooks } from '../merge/hooks.ts';
import { submodulesToFill } from './submodules.ts';

export interface RemainingSteps {
  submodules: boolean;
  /** The folder, among the checkout's files, in which git looks for hooks. */
  hooksFolder: string | null;
  /** The arguments of `post-checkout`, if there is one that may run. */
  postCheckout: string[] | null;
  /** The `post-checkout` hooks that may not. */
  untrusted: string[];
}

/** What a worktree that has its files still needs in order to be like the user's checkout. */
export async function remainingSteps(request: InProject & InWorktree): Promise<RemainingSteps> {
  const { checkout = request.root } = request;
  const git = await Git.open(request);
  const { allowed, untrusted } = await sortHooks(git, request, ['post-checkout']);
  const head = allowed.some(({ source }) => source !== 'lfs') && (await git.textOrNull(['rev-parse', 'HEAD']));
  const setting = git.setting('core.hookspath');
  const folder = setting && !isAbsolute(setting) ? resolve(checkout, setting) : checkout;
  const name = relative(checkout, folder);
  const hasModules = existsSync(resolve(git.path, '.gitmodules'));
  return {
    submodules: hasModules && (await submodulesToFill(git, await Git.open({ ...request, path: checkout }))).length > 0,
    hooksFolder: name && !name.startsWith('../') && existsSync(folder) ? name : null,
    // As from `git worktree add`: no commit before, this one now, and a whole branch.
    postCheckout: head ? ['0'.repeat(head.length), head, '1'] : null,
    untrusted: untrusted.map(({ command }) => command),
  };
}
