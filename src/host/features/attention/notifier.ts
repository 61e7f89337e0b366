import { execa } from 'execa';
import { UserError } from '../../../store/errors.ts';

const TIMEOUT_MS = 30_000;

/** Runs the notification command in the worker, because a child of the host would inherit every pane's terminal. */
export async function runNotifier({ command, env }: { command: string; env: Record<string, string> }): Promise<void> {
  const { failed, timedOut, exitCode, stderr } = await execa('/bin/sh', ['-c', command], {
    cwd: env.HOME ?? '/',
    env,
    extendEnv: false,
    stdin: 'ignore',
    stdout: 'ignore',
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (!failed) return;
  const cause = timedOut
    ? `took over ${TIMEOUT_MS / 1000} s`
    : `failed (${stderr?.slice(-200) || `exit status ${exitCode}`})`;
  throw new UserError(`The notification command ${cause}. Check "command" under [notifications] in the config.`);
}
