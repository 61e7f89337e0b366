// The states that each pane alerts on, where its user has chosen them.
import { z } from 'zod';
import { ALERT_STATES, type AlertState } from '../../../protocol/alerts.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';

const format = { version: 1, schema: z.object({ panes: z.record(z.string(), z.array(z.enum(ALERT_STATES))) }) };

const choiceOf = stateFor((_: Pane): { states?: AlertState[] | undefined } => ({}));

const fileOf = stateFor((project: Project) => project.storedFile('alerts.json', format));

export const alertStates = (pane: Pane): AlertState[] =>
  choiceOf(pane).states ?? pane.project.host.config.notifications.states;

export const isMuted = (pane: Pane): boolean => choiceOf(pane).states?.length === 0;

function choose(pane: Pane, states: AlertState[] | undefined): void {
  choiceOf(pane).states = states;
  if (isMuted(pane)) pane.badges.set('muted', { text: 'muted', tone: 'muted' });
  else pane.badges.delete('muted');
}

/** Sets the states that a pane alerts on. With undefined, it goes back to those in the config. */
export async function setAlertStates(pane: Pane, states: AlertState[] | undefined): Promise<void> {
  const { project } = pane;
  choose(pane, states);
  project.host.changed();
  const choices = project.panes.filter((each) => choiceOf(each).states).map((each) => [each.id, alertStates(each)]);
  await fileOf(project).save({ panes: Object.fromEntries(choices) });
}

export async function loadAlertStates(project: Project): Promise<void> {
  const saved = await fileOf(project).load();
  for (const pane of project.panes) choose(pane, saved?.panes[pane.id]);
}
