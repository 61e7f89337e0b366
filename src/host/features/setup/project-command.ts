// `check` and `teardown`: they run code that an agent has edited, so they are confined as the agent is.
import { randomUUID } from 'node:crypto';
import { withoutPassed } from '../../../panes/accounts/environment.ts';
import type { Environment } from '../../../panes/environment.ts';
import type { Host } from '../../core/host.ts';
import { prepareProjectCommand } from '../../core/panes/launch.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { CommandOutcome } from './background-command.ts';

const running = new Map<string, Worktree>();

export async function runProjectCommand(
  worktree: Worktree,
  command: string,
  { env, timeoutMs, id = randomUUID() }: { env: Environment; timeoutMs: number; id?: string },
): Promise<CommandOutcome> {
  const { path, port, project } = worktree;
  const {
    file,
    args,
    env: allowed,
  } = await prepareProjectCommand(worktree, command, withoutPassed(env, worktree.program));
  const variables = { ...allowed, PWD: path, CANOPY_WORKTREE: path, CANOPY_PORT: `${port}` };
  running.set(id, worktree);
  try {
    return await project.host.worker.run('runCommand', { id, file, args, cwd: path, env: variables, timeoutMs });
  } finally {
    running.delete(id);
  }
}

/** Those of one worktree, or of all. */
export async function stopProjectCommands(host: Host, worktree?: Worktree): Promise<void> {
  const ids = [...running].flatMap(([id, where]) => (!worktree || where === worktree ? id : []));
  await Promise.allSettled(ids.map((id) => host.worker.run('stopCommand', { id })));
}

export const lastLines = (text: string, count: number): string => text.split('\n').slice(-count).join('\n');
