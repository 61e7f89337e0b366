import { z } from 'zod';

/** Declares a request's parameters, which the host checks, and its result: `request({ pane }).returns<PaneInfo>()`. */
export const request = <Shape extends z.ZodRawShape>(shape: Shape) => ({
  returns: <Result = void>() => ({ params: z.strictObject(shape), result: undefined as Result | undefined }),
});

/** Text that may become a process's argument or variable, where a NUL would cut it short. */
export const plainText = z.string().regex(/^[^\0]*$/, 'cannot hold a NUL character');

/** A pane's id or name; where files are concerned, also a worktree's name. */
export const target = z.string().min(1).max(1024);

export const environment = z.record(plainText, plainText);
export const flag = z.boolean().default(false);
export const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'is not a git object id');

const LONGEST_TIMER_MS = 2 ** 31 - 1;
export const timeoutMs = z.number().min(0).max(LONGEST_TIMER_MS).optional();
