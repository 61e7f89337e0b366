import type { setupRequests } from '../../protocol/requests/setup.ts';
import type { Handlers } from './context.ts';

export const setupHandlers: Handlers<typeof setupRequests> = {};
