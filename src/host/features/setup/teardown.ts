import { messageOf } from '../../../store/errors.ts';
import { loadProjectConfig } from '../../../store/project-config.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { redact } from '../timeline/index.ts';
import type { CommandOutcome } from './background-command.ts';
import { lastLines, runProjectCommand, stopProjectCommands } from './project-command.ts';
import { isTrusted, notTrusted } from './trust.ts';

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
    const { teardown } = (await loadProjectConfig(project.root)).config;
    if (!teardown) return false;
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
