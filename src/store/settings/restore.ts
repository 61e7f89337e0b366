import { z } from 'zod';

const words = z.array(z.string());

export const restoreSettings = {
  resume: z
    .record(z.string(), z.strictObject({ args: words.min(1), start: words.optional() }))
    .default({})
    .describe(
      'How an agent of your own resumes, such as `aider.args = ["--restore-chat-history"]`. See [what survives](what-survives.md).',
    ),
};
