import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { unusedPort, worktreesFolder } from '../projects/create-worktree.ts';
import type { Project } from '../projects/project.ts';
import { Worktree } from '../projects/worktree.ts';
import type { SavedPane } from './saved-panes.ts';

/**
 * For a project whose record is lost or was never made: takes from git the worktrees in canopy's folder. With no sign
 * that canopy has been here (`known`), only those on a branch named as canopy would.
 */
export async function findWorktrees(project: Project, known: boolean, panes: SavedPane[]): Promise<void> {
  const { root, host } = project;
  const folder = await realpath(worktreesFolder(project)).catch(() => undefined);
  if (!folder) return;
  const { current } = await project.git('listBranches', { root });
  for (const { path, branch, missing } of await project.git('listWorktrees', { root })) {
    if (missing || dirname(path) !== folder) continue;
    if (!known && !branch?.startsWith(host.config.worktrees.branch_prefix)) continue;
    const name = basename(path);
    const program = panes.find(({ worktree }) => worktree === name)?.program ?? { agent: null, command: [] };
    const guessed = { base: current ?? 'HEAD', program, createdAt: Date.now(), port: unusedPort(host) };
    project.worktrees.push(new Worktree(project, { name, path, branch, ...guessed }));
  }
}
