import { z } from 'zod';
import type { QueuedPrompt, Receipt } from '../prompts.ts';
import { request, target } from './request.ts';

const id = z.string().max(100);

export const promptRequests = {
  /** Answers once each prompt is delivered, has failed, or is held up. With `wait`, being held up is not enough. */
  'prompt.send': request({
    panes: z.string(),
    text: z.string(),
    files: z
      .array(z.strictObject({ name: z.string().max(1024), base64: z.base64() }))
      .max(100)
      .default([]),
    wait: z.boolean().default(false),
    timeoutMs: z
      .number()
      .min(0)
      .max(2 ** 31 - 1)
      .optional(),
  }).returns<Receipt[]>(),
  'prompt.list': request({ pane: target.optional() }).returns<QueuedPrompt[]>(),
  /** Without an id, all those of the pane, or of the project. With `keep`, they stay in the list as unsent. */
  'prompt.cancel': request({ pane: target.optional(), id: id.optional(), keep: z.boolean().default(false) }).returns<
    QueuedPrompt[]
  >(),
  'prompt.retry': request({ id }).returns<Receipt[]>(),
};
