import { z } from 'zod';

export const accountSettings = {
  pass_env: z
    .array(z.string().min(1).max(200))
    .default([])
    .describe(
      'Credentials that every pane may inherit, such as `["NPM_TOKEN", "AWS_*"]`. See [security](security.md).',
    ),
  agent_rights: z
    .enum(['own', 'read', 'full'])
    .default('own')
    .describe('What an agent may ask of canopy: to read its `own` pane, to `read` any, or everything (`full`).'),
  sandbox: z
    .boolean()
    .default(false)
    .describe('Whether new agents, and whatever starts in a new worktree, run in the sandbox without `--sandbox`.'),
  sandbox_writable: z
    .array(z.string().min(1))
    .default([])
    .describe('More folders that every sandbox may write, such as `["~/.cargo/registry"]`.'),
  max_panes: z.int().min(1).max(2000).default(256).describe('How many panes there may be, over all projects.'),
};
