import { z } from 'zod';

/** A request's parameters, which the host's gate checks, and the type of its result. */
export interface Request<Params extends z.ZodType, Result> {
  params: Params;
  result?: Result;
}

/** `request({ pane: target }).returns<PaneInfo>()` */
export const request = <Shape extends z.ZodRawShape>(shape: Shape) => ({
  returns: <Result = void>(): Request<z.ZodObject<Shape, z.core.$strict>, Result> => ({
    params: z.strictObject(shape),
  }),
});

/** Text that may become a process's argument or variable, where a NUL would cut it short. */
export const plainText = z.string().regex(/^[^\0]*$/, 'cannot hold a NUL character');

/** A pane's id or name; where files are concerned, also a worktree's name. */
export const target = z.string().min(1).max(1024);

export const environment = z.record(plainText, plainText);
