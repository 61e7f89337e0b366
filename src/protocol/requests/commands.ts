// Requests behind bound keys, the command prompt, and commands that take several panes.
import { z } from 'zod';
import { plainText, request, target } from './request.ts';

/** The focused pane, or the worktree that a focused review shows. */
const focus = target.optional();
const words = z.array(plainText).max(1000);

export const commandRequests = {
  /** Returns the value of each word, which is a variable or `~`, perhaps with a path after it. */
  'command.expand': request({ focus, words }).returns<string[]>(),
  /** Runs canopy's CLI on the host's machine. With `startsPane`, the pane that it opens gets the focus. */
  'command.run': request({ focus, words, startsPane: z.boolean() }).returns<{ exitCode: number; lines: string[] }>(),
  /** Whether one of these programs is in the foreground of the focused pane. */
  'command.passes': request({ programs: z.array(z.string().max(200)).max(200) }).returns<boolean>(),
  /** Spells out a list with commas, in the order in which to work through it. */
  'command.targets': request({
    list: z.string(),
    /** What `all` is: the project's worktrees, its agents, or those of them that have not exited. */
    of: z.enum(['worktrees', 'agents', 'living']),
    /** The worktrees' work is to be merged or pushed. */
    shipping: z.boolean().optional(),
    /** The pane that the command runs in. */
    here: target.optional(),
  }).returns<string[]>(),
  /** Presses keys, given by their names. */
  'pane.keys': request({ panes: z.string(), keys: z.array(z.string().max(40)).min(1).max(1000) }).returns<{
    pressed: string[];
    heldOut: string[];
  }>(),
};
