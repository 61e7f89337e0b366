import type { promptRequests } from '../../protocol/requests/prompts.ts';
import type { Handlers } from './context.ts';
import { detectionHandlers } from './detection.ts';

export const promptHandlers: Handlers<typeof promptRequests> = { ...detectionHandlers };
