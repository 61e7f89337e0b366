// `check` and `teardown`: they run code that an agent has edited, so they are confined as the agent is.
import { randomUUID } from 'node:crypto';
import { withoutPassed } from '../../../panes/accounts/environment.ts';
import { learnWorktreeEnvFiles, relearnBeforeFinalMasking } from '../../../panes/env-files.ts';
import type { Environment } from '../../../panes/environment.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { loadProjectConfig } from '../../../store/project-config.ts';
import type { Host } from '../../core/host.ts';
import { prepareProjectCommand } from '../../core/panes/launch.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { redact } from '../timeline/index.ts';
import type { CommandOutcome } from './background-command.ts';
import { isTrusted, notAccepted, notTrusted } from './trust.ts';

const running = new Map<string, Worktree>();

export async function runProjectCommand(
  worktree: Worktree,
  command: string,
  { env, timeoutMs, id = randomUUID() }: { env: Environment; timeoutMs: number; id?: string },
): Promise<CommandOutcome> {
  const { path, port, project } = worktree;
  if (worktree.stranger) throw new UserError(notAccepted(worktree));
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
    // The command may have written a key to a `.env` file in any folder, and printed it.
    void learnWorktreeEnvFiles(path);
    await relearnBeforeFinalMasking();
  }
}

/** Those of one worktree, or of all. */
export async function stopProjectCommands(host: Host, worktree?: Worktree): Promise<void> {
  const ids = [...running].flatMap(([id, where]) => (!worktree || where === worktree ? id : []));
  await Promise.allSettled(ids.map((id) => host.worker.run('stopCommand', { id })));
}

export const lastLines = (text: string, count: number): string => text.split('\n').slice(-count).join('\n');

const TIMEOUT_MS = 180_000;

function describeFailure({ exitCode, timedOut }: CommandOutcome): string {
  if (timedOut) return 'ran out of time';
  return exitCode === null ? 'was ended by a signal' : `failed with exit code ${exitCode}`;
}

/**
 * Returns false if there is none. Never fails, or a broken command would make a worktree impossible to remove: trouble
 * goes to `warn`.
 */
export async function runTeardown(
  worktree: Worktree,
  warn = (text: string) => worktree.project.host.notify({ text, tone: 'warning' }),
): Promise<boolean> {
  const { project, name } = worktree;
  const record = (text: string) =>
    project.host.emit('timelineEvent', project, { kind: 'teardown', pane: null, worktree: name, text });
  await stopProjectCommands(project.host, worktree);
  try {
    const { teardown } = (await loadProjectConfig(worktree.checkout)).config;
    // A stranger's code has had no set-up to undo.
    if (!teardown || worktree.stranger) return false;
    if (!(await isTrusted(project, 'teardown', teardown))) throw new Error(notTrusted('teardown', teardown));
    const outcome = await runProjectCommand(worktree, teardown, { env: project.env, timeoutMs: TIMEOUT_MS });
    record(outcome.exitCode === 0 ? 'finished' : describeFailure(outcome));
    if (outcome.exitCode !== 0)
      warn(`The teardown of ${name} ${describeFailure(outcome)}.\n${lastLines(redact(outcome.output), 10)}`.trimEnd());
  } catch (error) {
    record('was not run');
    warn(`The teardown of ${name} was not run. ${messageOf(error)}`);
  }
  return true;
}
