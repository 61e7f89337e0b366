// The host's side of a worktree's sandbox: where its files are, and keeping its git directory in step.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Environment } from '../../../panes/environment.ts';
import { gitConfiner } from '../../../panes/sandbox/sandbox.ts';
import { messageOf } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import type { Confiner } from '../../../worktree/sandbox/inside.ts';
import { log } from '../log.ts';
import type { Worktree } from './worktree.ts';

/** A worktree stays sandboxed after its panes are closed, because the code that they wrote is still there. */
export const isSandboxed = ({ program }: Worktree): boolean =>
  program.sandbox === true || program.sandboxBranch !== undefined;

/** The folder with its sandboxes' copies of agents' settings and logins. Those are kept out of the repository. */
export const sandboxStore = ({ name, createdAt }: Worktree): string =>
  join(paths.state, 'sandboxes', createHash('sha256').update(`${createdAt} ${name}`).digest('hex').slice(0, 16));

let latest: { path: string | undefined; confiner: Confiner } | undefined;

export async function confinerFor(env: Environment): Promise<Confiner> {
  if (!latest || latest.path !== env.PATH) latest = { path: env.PATH, confiner: await gitConfiner(env) };
  return latest.confiner;
}

/** Brings back what the sandbox has committed, and shows it what was done outside. It never rejects. */
export async function catchUpWithSandbox({ project, path }: Worktree): Promise<void> {
  const { env, host } = project;
  const confiner = await confinerFor(env).catch((error) => latest?.confiner ?? messageOf(error));
  await host.worker.run('exchangeWithSandbox', { path, env, confiner }).catch(log);
}
