import type { resourceRequests } from '../../protocol/requests/resources.ts';
import type { Handlers } from './context.ts';

export const resourceHandlers: Handlers<typeof resourceRequests> = {};
