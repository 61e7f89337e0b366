import type { requests } from '../../protocol/requests/index.ts';
import { accountHandlers } from './accounts.ts';
import { attentionHandlers } from './attention.ts';
import { clientHandlers } from './client.ts';
import type { Handlers } from './context.ts';
import { detectionHandlers } from './detection.ts';
import { hostHandlers } from './host.ts';
import { layoutHandlers } from './layout.ts';
import { mergeHandlers } from './merge.ts';
import { paneHandlers } from './panes.ts';
import { promptHandlers } from './prompts.ts';
import { resourceHandlers } from './resources.ts';
import { restoreHandlers } from './restore.ts';
import { reviewHandlers } from './review.ts';
import { setupHandlers } from './setup.ts';

export const handlers: Handlers<typeof requests> = {
  ...hostHandlers,
  ...paneHandlers,
  ...clientHandlers,
  ...layoutHandlers,
  ...promptHandlers,
  ...attentionHandlers,
  ...detectionHandlers,
  ...reviewHandlers,
  ...mergeHandlers,
  ...setupHandlers,
  ...restoreHandlers,
  ...resourceHandlers,
  ...accountHandlers,
};
