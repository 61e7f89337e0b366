import type { promptRequests } from '../../protocol/requests/prompts.ts';
import type { Handlers } from './context.ts';

export const promptHandlers: Handlers<typeof promptRequests> = {};
