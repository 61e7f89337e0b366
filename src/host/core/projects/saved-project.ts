import { z } from 'zod';
import { programSchema } from '../panes/program.ts';

const schema = z.object({
  root: z.string().startsWith('/'),
  /** The name of the folder that this file is in, which stays the same when the project moves. */
  folder: z.string().optional(),
  /** See `chooseCheckout`. */
  standIn: z.string().startsWith('/').optional(),
  /** See `typedPathTo`. */
  typedPath: z.string().optional(),
  /** See `identityOf`. */
  identity: z.string().optional(),
  isRepository: z.boolean(),
  worktrees: z.array(
    z.object({
      name: z.string().min(1),
      path: z.string().startsWith('/'),
      branch: z.string().nullable(),
      base: z.string().min(1),
      /** The program that was started in the worktree, and is started again when it is reopened. */
      program: programSchema,
      createdAt: z.number(),
      task: z.string().nullish(),
      /** Worktrees that were started together, as attempts at one task, share this id. */
      attemptGroup: z.string().optional(),
      /** The value of CANOPY_PORT in the worktree's panes. */
      port: z.int().min(1).max(65_535),
      /** The checkout of a bare repository that it was made from. */
      madeFrom: z.string().startsWith('/').optional(),
      /** Somebody else made the worktree and canopy only opened it, so canopy never removes it. */
      external: z.boolean().optional(),
      /** It holds the code of another person's fork, and the user has not agreed to run any of that. */
      stranger: z.boolean().optional(),
      /** Set until its set-up has finished or been skipped; `touched` once an agent has worked there. */
      pendingSetup: z.enum(['fresh', 'touched']).optional(),
    }),
  ),
});

export type SavedProject = z.infer<typeof schema>;
export type SavedWorktree = SavedProject['worktrees'][number];

/** Names a worktree's saved work in the store. Unlike its name, this is never used again, and it survives removal. */
export const keyOf = ({ createdAt }: Pick<SavedWorktree, 'createdAt'>): string => String(createdAt);

export const projectFormat = { version: 1, schema };
