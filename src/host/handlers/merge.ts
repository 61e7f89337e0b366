import type { mergeRequests } from '../../protocol/requests/merge.ts';
import type { Handlers } from './context.ts';

export const mergeHandlers: Handlers<typeof mergeRequests> = {};
