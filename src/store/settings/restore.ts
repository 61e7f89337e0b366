import { z } from 'zod';
import { resumeSchema } from '../../agents/agent-config.ts';

export const restoreSettings = {
  resume: z
    .record(z.string(), resumeSchema)
    .default({})
    .describe(
      'How an agent of your own resumes, such as `aider.args = ["--restore-chat-history"]`. See [what survives](what-survives.md).',
    ),
};
