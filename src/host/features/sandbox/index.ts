// While a sandbox may be running, its commits and its agent's login cross as they change, even with nobody attached.
import { type FSWatcher, watch } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { coalesced } from '../../../panes/coalesced.ts';
import { exchangeLogins, loginsIn } from '../../../panes/sandbox/logins.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { catchUpWithSandbox, isSandboxed, sandboxStore } from '../../core/projects/sandbox.ts';
import type { Worktree } from '../../core/projects/worktree.ts';

/** Returns how to stop, which exchanges one last time. */
function follow(worktree: Worktree): () => void {
  const { path, project } = worktree;
  const store = sandboxStore(worktree);
  const catchUp = coalesced(() => catchUpWithSandbox(worktree).catch(log));
  const signIn = coalesced(() => exchangeLogins(store).catch(log));
  const stopWatching = project.host.worker.watch({ path, env: project.env, sandbox: true }, catchUp);
  const open = (file: string): FSWatcher[] => {
    try {
      return [watch(dirname(file), (_, name) => name === basename(file) && signIn()).on('error', log)];
    } catch {
      return [];
    }
  };
  const watchers = loginsIn(store).then((logins) => {
    signIn();
    return logins.flatMap(({ real, copy }) => [real, copy]).flatMap(open);
  });
  return async () => {
    stopWatching();
    for (const watcher of await watchers) watcher.close();
    if (!project.worktrees.includes(worktree)) return;
    catchUp();
    signIn();
  };
}

export function register(host: Host): void {
  const followed = new Map<Worktree, () => void>();
  const unfollow = (worktree: Worktree) => {
    followed.get(worktree)?.();
    followed.delete(worktree);
  };
  // Each sandbox may bring another agent's login.
  host.on('sandboxPrepared', (worktree) => {
    unfollow(worktree);
    followed.set(worktree, follow(worktree));
  });
  // Any pane counts, since a popup over the user's own shell may be a sandbox.
  host.on('paneClosed', ({ worktree }) => worktree?.panes.every(({ closed }) => closed) && unfollow(worktree));
  host.on('takenOver', () => {
    for (const { worktree, pty } of host.projects.panes())
      if (pty && worktree && isSandboxed(worktree) && !followed.has(worktree)) followed.set(worktree, follow(worktree));
  });
  host.on('worktreeRemoved', (worktree) => {
    if (!isSandboxed(worktree)) return;
    unfollow(worktree);
    const store = sandboxStore(worktree);
    void exchangeLogins(store)
      .then(() => rm(store, { recursive: true, force: true }))
      .catch(log);
  });
}
