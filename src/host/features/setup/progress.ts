import { z } from 'zod';
import type { RemainingSteps } from '../../../worktree/lifecycle/remaining.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';

const environment = z.record(z.string(), z.string());

const underWay = z.object({
  order: z.object({ env: environment, userEnv: environment.optional(), setup: z.boolean().optional() }),
  /** As it began: a retry is not asked about again. */
  hasWork: z.boolean(),
  remaining: z.custom<RemainingSteps>().optional(),
  /** How many of the steps are over, and how many of the hook's commands. */
  steps: z.number(),
  hookCommands: z.number(),
  /** The set-up command that was started last. */
  command: z.object({ startedAt: z.number(), stallSeconds: z.number() }).optional(),
  /** Why the current step failed, while the user is being asked what to do. */
  failure: z.string().optional(),
});

export type SetupUnderWay = z.infer<typeof underWay>;

/** How far a pane's set-up has got, so that the next host runs no step twice. */
export const progressOf = carriedFor('setup', z.object({ run: underWay.optional() }));
