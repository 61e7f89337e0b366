import { stat } from 'node:fs/promises';
import { learnDirectory } from '../../features/restore/directories.ts';
import type { Pane } from './pane.ts';

/** Where a split of this pane opens: where its shell is now, unless that is gone or outside its worktree. */
export async function splitDirectory(pane: Pane): Promise<string> {
  await learnDirectory(pane);
  const { cwd, worktree, project } = pane;
  const belongs = !worktree || `${cwd}/`.startsWith(`${worktree.path}/`);
  const usable = belongs && (await stat(cwd).catch(() => undefined))?.isDirectory();
  return usable ? cwd : (worktree?.path ?? project.root);
}
