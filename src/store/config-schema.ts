import { z } from 'zod';
import { agentConfigSchema } from '../agents/agent-config.ts';
import { accountSettings } from './settings/accounts.ts';
import { promptSettings } from './settings/prompts.ts';
import { resourceSettings } from './settings/resources.ts';
import { restoreSettings } from './settings/restore.ts';

const keyList = z.union(
  [z.string().transform((key) => [key]), z.array(z.string())],
  'expected a key or a list of keys',
);

/** Every option, with the help that the docs are generated from. */
export const configSchema = z.strictObject({
  prefix: z.string().default('C-b').describe('The key that comes before every canopy key.'),
  shell: z.string().min(1).optional().describe('The program of shell panes. By default `$SHELL`, as a login shell.'),
  scrollback: z.int().min(0).max(1_000_000).default(10_000).describe('Lines of history kept for each new pane.'),
  mouse: z.boolean().default(true).describe('Whether canopy takes the mouse.'),
  colours: z
    .enum(['auto', 'true', '256', '16', 'none'])
    .default('auto')
    .describe('How many colours the terminal shows: `auto`, `true`, `256`, `16` or `none`.'),
  worktrees: z
    .strictObject({
      directory: z
        .string()
        .min(1)
        .default('../{repo}.worktrees')
        .describe("Where worktrees go, relative to the main checkout. `{repo}` is the checkout's name."),
      branch_prefix: z.string().default('canopy/').describe("What comes before a worktree's name in its branch."),
    })
    .prefault({}),
  ...promptSettings,
  ...restoreSettings,
  ...resourceSettings,
  ...accountSettings,
  keys: z
    .record(z.string(), keyList)
    .default({})
    .describe('An action\'s keys after the prefix, such as `split-right = ["%", "|"]`. See [keys](keys.md).'),
  agents: z
    .record(z.string(), agentConfigSchema)
    .default({})
    .describe('Your own agents, and changes to the built-in ones. See [agents](agents.md).'),
});

export type Config = z.infer<typeof configSchema>;
