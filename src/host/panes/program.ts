import { z } from 'zod';

/** What a pane runs: an agent, a command, a command treated as an agent, or with neither, a shell. It is saved. */
export const programSchema = z.object({
  agent: z.string().nullable(),
  command: z.array(z.string()),
});

export type Program = z.infer<typeof programSchema>;
