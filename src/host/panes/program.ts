import { z } from 'zod';

/**
 * What a pane runs: an agent, a command, a command treated as an agent, or with neither, a shell.
 * It is saved whole, so it holds no variable's value.
 */
export const programSchema = z.object({
  agent: z.string().nullable(),
  command: z.array(z.string()),
  account: z.string().optional(),
  sandbox: z.boolean().optional(),
  /** The branch that the user named for it. The sandbox goes by this, since the program can move its own HEAD. */
  branch: z.string().optional(),
  /** The names given with `--env`, which the filter lets through. */
  passed: z.array(z.string()).optional(),
});

export type Program = z.infer<typeof programSchema>;
