import type { accountRequests } from '../../protocol/requests/accounts.ts';
import type { Handlers } from './context.ts';

export const accountHandlers: Handlers<typeof accountRequests> = {};
