import { existsSync } from 'node:fs';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Project } from './project.ts';

/** A worker that keeps dying is not started again and again for this alone. */
const REOPEN_EVERY_MS = 10_000;

async function openStore(project: Project): Promise<void> {
  if (!project.isRepository || !existsSync(project.root)) return;
  await project.gitAtOnce('openStore', { root: project.root }).catch(log);
}

/** Opening a store migrates it, and puts right any change to the user's files that a kill has cut short. */
export function registerStores(host: Host): void {
  let reopenedAt = 0;
  host.on('projectOpened', (project) => void openStore(project));
  host.worker.on('warning', (text) => host.warn(text));
  host.worker.on('withdrawn', (text) => host.withdrawWarning(text));
  host.worker.on('lost', () => {
    if (Date.now() - reopenedAt < REOPEN_EVERY_MS) return;
    reopenedAt = Date.now();
    for (const project of host.projects) void openStore(project);
  });
}
