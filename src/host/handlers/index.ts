import type { requests } from '../../protocol/requests/index.ts';
import { clientHandlers } from '../core/clients/handlers.ts';
import { paneHandlers } from '../core/panes/handlers.ts';
import type { Handlers } from '../core/socket/context.ts';
import { hostHandlers } from '../core/socket/handlers.ts';
import { accountHandlers } from '../features/accounts/index.ts';
import { attentionHandlers } from '../features/attention/index.ts';
import { detectionHandlers } from '../features/detection/index.ts';
import { layoutHandlers } from '../features/layout/index.ts';
import { mergeHandlers } from '../features/merge/index.ts';
import { promptHandlers } from '../features/prompts/index.ts';
import { resourceHandlers } from '../features/resources/index.ts';
import { restoreHandlers } from '../features/restore/index.ts';
import { reviewHandlers } from '../features/review/index.ts';
import { setupHandlers } from '../features/setup/index.ts';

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
