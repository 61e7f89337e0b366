import type { AlertState } from '../../../protocol/alerts.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';

export interface News {
  pane: Pane;
  state: AlertState;
  /** The question, or why a prompt failed. */
  detail: string | null;
}

/** Returns what the user should be told of the pane's state, if anything. */
export function newsOf(pane: Pane): News | undefined {
  if (pane.state === 'waiting') return { pane, state: 'waiting', detail: pane.question };
  if (pane.state === 'exited') return { pane, state: 'exited', detail: null };
  return pane.state === 'idle' && pane.unseen ? { pane, state: 'done', detail: null } : undefined;
}

/** Returns the news in a few words. The pane's project is named unless it is `here`. */
export function headline({ pane, state }: News, here?: Project): string {
  const says = {
    waiting: 'is waiting',
    done: 'is done',
    exited: `exited with code ${pane.exitCode}`,
    undelivered: 'did not get a prompt',
  };
  return `${pane.name}${pane.project === here ? '' : ` (${pane.project.name})`} ${says[state]}`;
}

export const inFull = (news: News, here?: Project): string =>
  `${headline(news, here)}${news.detail ? `: ${news.detail}` : ''}`;
