import type { restoreRequests } from '../../protocol/requests/restore.ts';
import type { Handlers } from './context.ts';

export const restoreHandlers: Handlers<typeof restoreRequests> = {};
