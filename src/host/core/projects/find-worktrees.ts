import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { unusedPort, worktreesFolder } from '../../core/projects/create-worktree.ts';
import type { Project } from '../../core/projects/project.ts';
import { Worktree } from '../../core/projects/worktree.ts';

/**
 * For a project whose record is lost or was never made: takes from git the worktrees in canopy's folder. With no sign
 * that canopy has been here (`known`), only those on a branch named as canopy would.
 */
export async function findWorktrees(project: Project, known: boolean): Promise<void> {
  const { root, host } = project;
  const folder = await realpath(worktreesFolder(project)).catch(() => undefined);
  if (!folder) return;
  const { current } = await project.git('listBranches', { root });
  for (const { path, branch, missing } of await project.git('listWorktrees', { root })) {
    if (missing || dirname(path) !== folder || project.worktrees.some((each) => each.path === path)) continue;
    if (!known && !branch?.startsWith(host.config.worktrees.branch_prefix)) continue;
    const name = basename(path);
    const program = { agent: null, command: [] };
    // It is the key of a worktree's checkpoints, so no two may share one.
    const createdAt = Math.max(Date.now(), ...project.worktrees.map((each) => each.createdAt + 1));
    const guessed = { base: current ?? 'HEAD', program, createdAt, port: unusedPort(host) };
    project.worktrees.push(new Worktree(project, { name, path, branch, ...guessed }));
  }
}
