// Requests about panes, their states and their processes.

import { z } from 'zod';
import { MAX_TASK_LENGTH, PANE_COLOURS, type PaneInfo } from '../pane-info.ts';
import type { EndedProcess, PaneProcesses } from '../processes.ts';
import type { TypingOutcome } from '../prompts.ts';
import { accountName } from './agents.ts';
import { environment, flag, plainText, request, target } from './request.ts';

export interface NewPaneChoices {
  /** Those that are on the client's PATH. */
  agents: { name: string; title: string }[];
  isRepository: boolean;
  branches: string[];
  base: string | null;
  /** Whether the config puts agents in a sandbox. */
  sandbox: boolean;
}

/** `none`: there was none to resume. */
export type ConversationFate = 'resumed' | 'unknown' | 'none';

const task = z.string().max(MAX_TASK_LENGTH, `A task has at most ${MAX_TASK_LENGTH} characters.`);

export const paneRequests = {
  'pane.new': request({
    name: plainText.max(200).optional(),
    agents: z.array(z.string()).max(32).default([]),
    command: z.array(plainText).default([]),
    /** Added to the command of each agent. */
    args: z.array(plainText).default([]),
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
    /** `cols` and `rows` are for `layout.split`, whose pane starts where the one that is split is now. */
    placement: z.enum(['auto', 'tab', 'cols', 'rows']).default('auto'),
  }).returns<PaneInfo[]>(),
  /** For the client's project, or for the one that holds `directory`, which is taken from the home. */
  'pane.choices': request({ directory: plainText.min(1).optional() }).returns<NewPaneChoices>(),
  /** Starts what last ran in a parked worktree. */
  'pane.reopen': request({ worktree: target }).returns<PaneInfo[]>(),
  'pane.list': request({ all: flag }).returns<PaneInfo[]>(),
  'pane.focus': request({ pane: target }).returns<PaneInfo>(),
  'pane.type': request({ panes: z.string(), text: z.string(), enter: z.boolean() }).returns<TypingOutcome>(),
  'pane.capture': request({ pane: target, history: z.boolean(), ansi: z.boolean(), join: z.boolean() }).returns<{
    lines: string[];
  }>(),
  /** The history and then the screen, as joined rows. A full-screen program's screen comes alone, unless `always`. */
  'pane.rows': request({ pane: target, always: z.boolean().default(false) }).returns<Buffer>(),
  'pane.close': request({ pane: target }).returns<PaneInfo & { ended?: EndedProcess[] }>(),
  'pane.rename': request({ pane: target, name: z.string().max(200) }).returns<PaneInfo>(),
  /** Without `task` it changes nothing, and an empty one lets the next prompt become the task. */
  'pane.task': request({ pane: target, task: task.optional() }).returns<PaneInfo>(),
  'pane.colour': request({ pane: target, colour: z.enum(PANE_COLOURS).nullable() }).returns(),
  'pane.mark': request({ pane: target }).returns(),

  'pane.restart': request({ pane: target, env: z.record(z.string(), z.string()).default({}) }).returns<
    PaneInfo & { conversation: ConversationFate }
  >(),
  'pane.sleep': request({ pane: target, force: flag }).returns<PaneInfo>(),

  /** The detector's `Explanation`, or only the state of a pane that has no process. */
  'pane.explain': request({ pane: target }).returns<object>(),
  'record.start': request({ pane: target }).returns(),
  'record.end': request({}).returns(),
  /** The next lines of this connection's recording, as soon as there are any. Null once it or the pane has ended. */
  'record.read': request({}).returns<string | null>(),

  'host.profile': request({}).returns<{ name: string; reason: string }>(),
  'process.list': request({ pane: target.optional(), all: z.boolean().optional() }).returns<PaneProcesses[]>(),
  'process.kill': request({
    pid: z.int().positive(),
    started: z.string().max(100).optional(),
    force: z.boolean(),
  }).returns<EndedProcess>(),
};
