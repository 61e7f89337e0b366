import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, resolve } from 'node:path';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import { onNewSecrets } from '../../core/new-secrets.ts';
import { findPane } from '../../core/projects/lookup.ts';
import type { Project } from '../../core/projects/project.ts';
import { recordChanges, recordPanes } from './changes.ts';
import { timelineOf } from './timeline.ts';

export { redact, redactProse } from './redact.ts';

/** Every host learns credentials as it starts, and has more urgent work then than to read whole timelines. */
const MASK_AFTER_MS = 2000;

/** A pane that is long closed still has its entries. */
async function nameInTimeline(project: Project, target: string): Promise<string> {
  const pane = findPane(project, target);
  if (pane && pane.project !== project)
    throw new UserError(`${pane.name} is in another project. Run this in ${pane.project.root}.`);
  if (pane) return pane.name;
  const { entries } = await timelineOf(project).read({ name: target, after: 0, limit: 1 });
  if (entries.length > 0 || project.worktrees.some(({ name }) => name === target)) return target;
  throw new UserError(
    `The timeline of ${project.name} has no pane or worktree "${target}". "canopy log" shows all of it.`,
  );
}

/** As git names it: from the top of whichever checkout it is in. It need not exist. */
async function pathInCheckout({ checkout, name, worktrees }: Project, cwd: string, path: string): Promise<string> {
  const absolute = resolve(await realpath(cwd).catch(() => cwd), path);
  const tops = [checkout, ...worktrees.map((worktree) => worktree.path)].sort((a, b) => b.length - a.length);
  const spellings = [absolute, ...(isAbsolute(path) ? [await realpath(path).catch(() => path)] : [])];
  for (const spelling of spellings) {
    const top = tops.find((one) => `${spelling}/`.startsWith(`${one}/`));
    if (top) return relative(top, spelling);
  }
  throw new UserError(`${absolute} is outside ${name} and its worktrees.`);
}

export function register(host: Host): void {
  host.handle('timeline.read', async ({ target, file: path, wait, ...query }, context) => {
    const { client } = context;
    const project = await context.project();
    const timeline = timelineOf(project);
    const name = target && (await nameInTimeline(project, target));
    const file = path && (await pathInCheckout(project, client.cwd, path));
    if (wait) await timeline.untilAfter(query.after, client.gone);
    return { ...(await timeline.read({ ...query, name, file })), file };
  });

  host.hook('stopping', () => Promise.all([...host.projects].map((project) => timelineOf(project).written)));
  const maskAgain = async () => {
    for (const project of [...host.projects]) await timelineOf(project).maskAgain();
  };
  onNewSecrets(host, maskAgain, MASK_AFTER_MS);
  recordPanes(host);
  recordChanges(host);
}
