import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import type { Project } from '../../core/projects/project.ts';
import { fetcherOf } from './fetcher.ts';

export { fetchBases, fetchErrorOf } from './fetcher.ts';

/** Starts a background fetch if one is due. Nobody waits for it. */
export const fetchIfDue = (project: Project): void => fetcherOf(project).wake();

export function register(host: Host): void {
  host.handle('remote.fetch', async (_, context) => {
    const project = await context.project();
    if (!project.isRepository) throw new UserError(`${project.name} is not a git repository, so it has no remote.`);
    const outcomes = await fetcherOf(project).fetch({
      env: context.client.env,
      requester: context.requester,
      asked: true,
    });
    if (outcomes) return outcomes;
    throw new UserError('This repository has no remote. Add one with "git remote add".');
  });
  host.on('arrived', ({ project }) => fetchIfDue(project));
  for (const event of ['worktreeCreated', 'worktreeChanged'] as const)
    host.on(event, ({ project }) => fetchIfDue(project));
}
