// Every request that the host answers. Clients import only the types, so that they never load zod.

import type { z } from 'zod';
import { agentRequests } from './agents.ts';
import { answerRequests } from './answer.ts';
import { clientRequests } from './client.ts';
import { commandRequests } from './commands.ts';
import { layoutRequests } from './layout.ts';
import { mergeRequests } from './merge.ts';
import { paneRequests } from './panes.ts';
import { popupRequests } from './popup.ts';
import { pullRequestRequests } from './pull-requests.ts';
import { reviewRequests } from './review.ts';
import { searchRequests } from './search.ts';
import { setupRequests } from './setup.ts';

export const requests = {
  ...clientRequests,
  ...layoutRequests,
  ...commandRequests,
  ...paneRequests,
  ...agentRequests,
  ...answerRequests,
  ...reviewRequests,
  ...mergeRequests,
  ...popupRequests,
  ...pullRequestRequests,
  ...searchRequests,
  ...setupRequests,
};

export type Method = keyof typeof requests;
export type Params<M extends Method> = z.input<(typeof requests)[M]['params']>;
export type CheckedParams<M extends Method> = z.output<(typeof requests)[M]['params']>;
export type Result<M extends Method> = Exclude<(typeof requests)[M]['result'], undefined>;
