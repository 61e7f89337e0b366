import { z } from 'zod';

/**
 * What a pane runs: an agent, a command, a command treated as an agent, or with neither, a shell.
 * It is saved whole, so it holds no variable's value.
 */
export const programSchema = z.object({
  agent: z.string().nullable(),
  command: z.array(z.string()),
  /** What `--arg` adds to the agent's own command. */
  args: z.array(z.string()).optional(),
  account: z.string().optional(),
  sandbox: z.boolean().optional(),
  /** On a worktree's program, once a sandbox has started there: the branch that it was on at that time. */
  sandboxBranch: z.string().optional(),
  /** The names given with `--env`, which the filter lets through. */
  passed: z.array(z.string()).optional(),
  /** For an agent that a wrapper or script starts: the arguments that were seen to give it a first prompt. */
  firstPrompt: z.array(z.string()).optional(),
  /** Set for one of the `[[panes]]` of .canopy.toml. `filterOf` names the agent whose environment filter it gets. */
  service: z
    .object({ name: z.string(), portOffset: z.int().min(1).max(9), filterOf: z.string().nullable() })
    .optional(),
});

export type Program = z.infer<typeof programSchema>;
