import { resolve } from 'node:path';
import type { Environment } from '../../panes/environment.ts';
import { expandHome } from '../../store/paths.ts';
import type { Host } from '../host.ts';
import type { Program } from '../panes/program.ts';
import { takenNames } from './names.ts';
import type { Project } from './project.ts';
import { Worktree } from './worktree.ts';

interface WorktreeOrder {
  name: string;
  base: string | undefined;
  branch: string | undefined;
  program: Program;
  env: Environment;
}

export const worktreesFolder = ({ root, name, host }: Project): string =>
  resolve(root, expandHome(host.config.worktrees.directory.replaceAll('{repo}', () => name)));

const FIRST_PORT = 4100;
const PORTS_EACH = 10;

export function unusedPort(host: Host): number {
  const used = new Set([...host.projects].flatMap((project) => project.worktrees.map(({ port }) => port)));
  let port = FIRST_PORT;
  while (used.has(port)) port += PORTS_EACH;
  return port;
}

/** `undo` takes back only what this made. */
export async function createWorktree(
  project: Project,
  { program, ...order }: WorktreeOrder,
): Promise<{ worktree: Worktree; undo(): Promise<void> }> {
  const { root, host, worktrees } = project;
  // In the queue as a whole, so that the names taken are still the same when this one is chosen.
  const { made, worktree } = await host.worker.inTurn(root, async () => {
    const made = await host.worker.run('createWorktree', {
      ...order,
      root,
      directory: worktreesFolder(project),
      branchPrefix: host.config.worktrees.branch_prefix,
      taken: takenNames(project),
    });
    const worktree = new Worktree(project, { ...made, program, createdAt: Date.now(), port: unusedPort(host) });
    worktrees.push(worktree);
    return { made, worktree };
  });
  await project.save();
  host.emit('worktreeCreated', worktree);
  const undo = async () => {
    await project.git('discardNewWorktree', { ...made, root });
    worktrees.splice(worktrees.indexOf(worktree), 1);
    host.emit('worktreeRemoved', worktree);
    project.changed();
  };
  return { worktree, undo };
}
