import type { Host } from '../../core/host.ts';
import { recordChanges } from './changes.ts';
import { recordPanes } from './panes.ts';
import { nameInTimeline, pathInCheckout } from './query.ts';
import { timelineOf } from './timeline.ts';

export { redact, redactProse } from './redact.ts';

function finishTimelines(host: Host): void {
  host.hook('stopping', () => Promise.all([...host.projects].map((project) => timelineOf(project).written)));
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

  finishTimelines(host);
  recordPanes(host);
  recordChanges(host);
}
