// Each ssh login has a new agent socket. Panes get a fixed link instead, which is pointed at the newest one.
import { randomUUID } from 'node:crypto';
import { rename, stat, symlink } from 'node:fs/promises';
import { fitsSocketAddress, paths } from '../store/paths.ts';
import type { Environment } from './environment.ts';

export async function pointSshAgentLink({ SSH_AUTH_SOCK: socket }: Environment): Promise<void> {
  if (!socket || socket === paths.sshAgent) return;
  const draft = `${paths.sshAgent}.${randomUUID()}`;
  await symlink(socket, draft);
  await rename(draft, paths.sshAgent);
}

/** A command that only starts a pane may be gone in a moment, so it takes the link only if that leads nowhere. */
export async function withSshAgentLink(env: Environment): Promise<Environment> {
  if (!fitsSocketAddress(paths.sshAgent)) return env;
  const leadsSomewhere = await stat(paths.sshAgent).then(Boolean, () => false);
  if (!leadsSomewhere) await pointSshAgentLink(env);
  return leadsSomewhere || env.SSH_AUTH_SOCK ? { ...env, SSH_AUTH_SOCK: paths.sshAgent } : env;
}
