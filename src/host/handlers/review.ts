import type { reviewRequests } from '../../protocol/requests/review.ts';
import type { Handlers } from './context.ts';

export const reviewHandlers: Handlers<typeof reviewRequests> = {};
