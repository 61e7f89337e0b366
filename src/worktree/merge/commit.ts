import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Errand } from '../../protocol/errands.ts';
import { Refusal } from '../../store/refusal.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InWorktree } from '../git/runner.ts';

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
}

/** A commit as the user, on no branch yet. If they sign their commits, the errand that makes it and prints its id. */
export async function makeCommit(request: InWorktree & NewCommit & { scratch: string }): Promise<string | Errand> {
  const git = await Git.open(request);
  const [author, signs] = await Promise.all([
    git.textOrNull(['var', 'GIT_AUTHOR_IDENT']),
    git.textOrNull(['config', '--type=bool', 'commit.gpgsign']),
  ]);
  if (!author) throw new Refusal('Git does not know who you are. Set user.name and user.email with "git config".');
  const file = join(request.scratch, 'message');
  await writeFile(file, `${request.message.trim()}\n`);
  const parents = request.parents.flatMap((parent) => ['-p', objectId(parent)]);
  const args = [...parents, '-F', file, objectId(request.tree)];
  return signs === 'true' ? git.errand(['commit-tree', '-S', ...args]) : git.text(['commit-tree', ...args]);
}
