// Every request that the host answers. Clients import only the types, so that they never load zod.
import type { z } from 'zod';
import { accountRequests } from './accounts.ts';
import { attentionRequests } from './attention.ts';
import { clientRequests } from './client.ts';
import { detectionRequests } from './detection.ts';
import { hostRequests } from './host.ts';
import { layoutRequests } from './layout.ts';
import { mergeRequests } from './merge.ts';
import { paneRequests } from './panes.ts';
import { popupRequests } from './popup.ts';
import { promptRequests } from './prompts.ts';
import { resourceRequests } from './resources.ts';
import { restoreRequests } from './restore.ts';
import { reviewRequests } from './review.ts';
import { setupRequests } from './setup.ts';

export const requests = {
  ...hostRequests,
  ...paneRequests,
  ...clientRequests,
  ...layoutRequests,
  ...promptRequests,
  ...attentionRequests,
  ...detectionRequests,
  ...reviewRequests,
  ...mergeRequests,
  ...popupRequests,
  ...setupRequests,
  ...restoreRequests,
  ...resourceRequests,
  ...accountRequests,
};

export type Method = keyof typeof requests;
export type Params<M extends Method> = z.input<(typeof requests)[M]['params']>;
export type CheckedParams<M extends Method> = z.output<(typeof requests)[M]['params']>;
export type Result<M extends Method> = Exclude<(typeof requests)[M]['result'], undefined>;
