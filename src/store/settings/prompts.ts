import { z } from 'zod';

export const promptSettings = {
  notifications: z
    .strictObject({
      states: z
        .array(z.enum(['waiting', 'done', 'exited', 'undelivered']))
        .default(['waiting', 'done', 'exited', 'undelivered'])
        .describe('What you are notified of: any of `waiting`, `done`, `exited` and `undelivered`.'),
      bell: z.boolean().default(true).describe("Whether a notification rings the terminal's bell."),
      desktop: z
        .enum(['auto', 'osc9', 'osc777', 'osc99', 'off'])
        .default('auto')
        .describe('How the terminal is asked for a desktop notification: `auto`, `osc9`, `osc777`, `osc99` or `off`.'),
      command: z
        .string()
        .min(1)
        .optional()
        .describe('A shell command that is run for each notification, attached or not. See [prompts](prompts.md).'),
    })
    .prefault({}),
};
