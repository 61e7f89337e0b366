import { z } from 'zod';
import type { PaneInfo } from '../pane-info.ts';
import { request, target } from './request.ts';

/** `none`: there was none to resume. */
export type ConversationFate = 'resumed' | 'unknown' | 'none';

export const restoreRequests = {
  'pane.restart': request({ pane: target, env: z.record(z.string(), z.string()).default({}) }).returns<
    PaneInfo & { conversation: ConversationFate }
  >(),
  'pane.sleep': request({ pane: target, force: z.boolean().default(false) }).returns<PaneInfo>(),
};
