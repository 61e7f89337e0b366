import type { Action } from './action.ts';
import { agentActions } from './agents.ts';
import { layoutActions } from './layout.ts';
import { mergeActions } from './merge.ts';
import { otherActions } from './other.ts';
import { paneActions } from './panes.ts';
import { promptActions } from './prompts.ts';
import { resourceActions } from './resources.ts';
import { restoreActions } from './restore.ts';
import { reviewActions } from './review.ts';
import { setupActions } from './setup.ts';
import { tabActions } from './tabs.ts';

export const ACTIONS: Action[] = [
  ...agentActions,
  ...paneActions,
  ...layoutActions,
  ...tabActions,
  ...otherActions,
  ...promptActions,
  ...reviewActions,
  ...mergeActions,
  ...setupActions,
  ...restoreActions,
  ...resourceActions,
];
