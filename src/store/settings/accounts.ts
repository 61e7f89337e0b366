import { z } from 'zod';

export const accountSettings = {
  pass_env: z
    .array(z.string().min(1).max(200))
    .default([])
    .describe(
      'Credentials that every pane may inherit, such as `["NPM_TOKEN", "AWS_*"]`. See [security](security.md).',
    ),
};
