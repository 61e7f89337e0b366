// The states that each pane alerts on, where its user has chosen them.
import { join } from 'node:path';
import { z } from 'zod';
import { ALERT_STATES, type AlertState } from '../../../protocol/alerts.ts';
import { StoredFile } from '../../../store/stored-file.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';

const format = { version: 1, schema: z.object({ panes: z.record(z.string(), z.array(z.enum(ALERT_STATES))) }) };

const chosen = new WeakMap<Pane, AlertState[] | undefined>();
const files = new WeakMap<Project, StoredFile<z.infer<typeof format.schema>>>();

export const alertStates = (pane: Pane): AlertState[] =>
  chosen.get(pane) ?? pane.project.host.config.notifications.states;

export const isMuted = (pane: Pane): boolean => chosen.get(pane)?.length === 0;

function choose(pane: Pane, states: AlertState[] | undefined): void {
  chosen.set(pane, states);
  if (isMuted(pane)) pane.badges.set('muted', { text: 'muted', tone: 'muted' });
  else pane.badges.delete('muted');
}

/** Undefined goes back to the config's. */
export async function setAlertStates(pane: Pane, states: AlertState[] | undefined): Promise<void> {
  const { project } = pane;
  choose(pane, states);
  project.host.changed();
  const choices = project.panes.filter((each) => chosen.get(each)).map((each) => [each.id, alertStates(each)]);
  await files.get(project)?.save({ panes: Object.fromEntries(choices) });
}

export function keepAlertStates(host: Host): void {
  host.hook('projectRestoring', async (project) => {
    const file = new StoredFile(join(project.stateFolder, 'alerts.json'), format, (text) => host.warn(text));
    files.set(project, file);
    const saved = await file.load();
    for (const pane of project.panes) choose(pane, saved?.panes[pane.id]);
  });
}
