// Git runs no hook for canopy. Those that the user has trusted are started by name, from the main checkout's copy.
import { join } from 'node:path';
import type { Errand } from '../../protocol/errands.ts';
import { gitEnvironment, mayPrompt } from '../git/environment.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { repositoryPrograms } from '../git/trust.ts';

interface Request extends InProject, InWorktree {
  hook: string;
  args: string[];
  scratch: string;
  /** A tree that the hook is to find staged. */
  staged?: string;
}

export async function hookErrand(request: Request): Promise<Errand | 'absent' | 'untrusted'> {
  const hook = (await repositoryPrograms(request)).find(({ kind, name }) => kind === 'hook' && name === request.hook);
  if (!hook) return 'absent';
  if (!request.trusted?.includes(hook.id)) return 'untrusted';
  const env = mayPrompt(gitEnvironment(request.env));
  if (request.staged) {
    env.GIT_INDEX_FILE = join(request.scratch, 'index');
    await (await Git.open(request)).withIndex(env.GIT_INDEX_FILE).text(['read-tree', objectId(request.staged)]);
  }
  // Through a shell, which like git takes a hook with no `#!` line for a script.
  return { file: '/bin/sh', args: ['-c', '"$0" "$@"', hook.command, ...request.args], cwd: request.path, env };
}
