import { z } from 'zod';
import { PANE_COLOURS, PANE_STATES, type PaneInfo } from '../pane-info.ts';
import type { TypingOutcome } from '../prompts.ts';
import { accountName } from './accounts.ts';
import { environment, plainText, request, target } from './request.ts';

export interface Capture {
  lines: string[];
}

export interface NewPaneChoices {
  /** Those that are on the client's PATH. */
  agents: { name: string; title: string }[];
  branches: string[];
  base: string | null;
}

export const paneRequests = {
  'pane.new': request({
    name: plainText.max(200).optional(),
    agents: z.array(z.string()).max(32).default([]),
    command: z.array(plainText).default([]),
    prompt: z.string().optional(),
    base: plainText.optional(),
    branch: plainText.optional(),
    worktree: z.boolean().default(true),
    /** A pane or worktree whose directory, account and environment to share. */
    in: target.optional(),
    env: environment.default({}),
    /** Variables to let through that the client's own pane had withheld, so that only the host has their values. */
    pass: z.array(plainText).optional(),
    /** `false` skips the project's set-up command; `true` also accepts the install that a lockfile implies. */
    setup: z.boolean().optional(),
    account: accountName.optional(),
    /** Left out, the config decides. */
    sandbox: z.boolean().optional(),
    /** `cols` and `rows` split the focused tile. */
    placement: z.enum(['auto', 'tab', 'cols', 'rows']).default('auto'),
  }).returns<PaneInfo[]>(),
  'pane.choices': request({}).returns<NewPaneChoices>(),
  /** Starts what last ran in a parked worktree. */
  'pane.reopen': request({ worktree: target }).returns<PaneInfo[]>(),
  'pane.list': request({ all: z.boolean().default(false) }).returns<PaneInfo[]>(),
  'pane.focus': request({ pane: target }).returns<PaneInfo>(),
  'pane.type': request({ panes: z.string(), text: z.string(), enter: z.boolean() }).returns<TypingOutcome>(),
  'pane.capture': request({
    pane: target,
    history: z.boolean(),
    ansi: z.boolean(),
    join: z.boolean(),
  }).returns<Capture>(),
  /** The history and then the screen, as joined rows. */
  'pane.rows': request({ pane: target }).returns<Buffer>(),
  'pane.wait': request({
    pane: target,
    states: z.array(z.enum([...PANE_STATES, 'done'])).min(1),
    timeoutMs: z
      .number()
      .min(0)
      .max(2 ** 31 - 1)
      .optional(),
  }).returns<PaneInfo>(),
  'pane.close': request({ pane: target }).returns<PaneInfo & { ended?: { pid: number; command: string }[] }>(),
  'pane.rename': request({ pane: target, name: z.string().max(200) }).returns<PaneInfo>(),
  'pane.colour': request({ pane: target, colour: z.enum(PANE_COLOURS).nullable() }).returns(),
  'pane.mark': request({ pane: target }).returns(),
};
