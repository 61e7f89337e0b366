// What a host says about panes, their processes and their prompts.
import { z } from 'zod';
import type { OpenDialog } from '../dialog.ts';
import { PANE_STATES, type PaneInfo, type Usage } from '../pane-info.ts';
import type { EndedProcess, PaneProcesses } from '../processes.ts';
import type { CheckResult, OutputTail } from '../project-setup.ts';
import type { QueuedPrompt, Receipt } from '../prompts.ts';
import type { AccountInfo } from '../requests/agents.ts';
import type { TabInfo } from '../requests/layout.ts';
import type { Badge } from '../view.ts';
import {
  count,
  type Fields,
  flag,
  list,
  machineName,
  moment,
  name,
  names,
  number,
  object,
  prompt,
  text,
  wording,
} from './parts.ts';

const port = z.int().min(0).max(65_535);
/** It becomes part of an argument of ssh. */
const address = z.string().regex(/^[\w.:%-]{1,100}$/);

export const tone = z.enum(['plain', 'muted', 'good', 'warning', 'bad']);
export const badges = list(object<Badge>({ text: wording, tone }), 100);
export const usage = object<Usage>({
  model: name.nullable(),
  tokens: number.nullable(),
  contextPercent: number.nullable(),
});

export const dialogFields: Fields<OpenDialog> = {
  id: name,
  question: text,
  subject: text.nullable(),
  options: list(z.object({ number: count, label: text }), 2000),
  yes: count.nullable(),
  no: count.nullable(),
  text: list(text, 2000),
  cutOff: flag,
  blind: flag,
};
export const dialog = object<OpenDialog>(dialogFields);

/** The fields that the CLI's pane and the interface's have in common. */
export const paneBasics = {
  id: name,
  name,
  agent: name.nullable(),
  service: name.nullable(),
  state: z.enum(PANE_STATES),
  unseen: flag,
  exitCode: z.int().nullable(),
  question: text.nullable(),
  dialog: dialog.nullable(),
  task: name.nullable(),
  worktree: name.nullable(),
};

export const paneFields: Fields<PaneInfo> = {
  ...paneBasics,
  pid: count.nullable(),
  cwd: name,
  branch: name.nullable(),
  base: name.nullable(),
  account: name.nullable(),
  sandbox: flag,
  withheld: names,
  cpu: number,
  memory: number,
  ports: list(port),
  project: name,
  machine: machineName,
  usage,
  cols: count,
  rows: count,
};
export const pane = object<PaneInfo>(paneFields);
export const panes = list(pane, 10_000);

export const tab = object<TabInfo>({
  index: count,
  name,
  layout: name,
  panes: names,
  active: flag,
  zoomed: flag,
  focused: name.nullable(),
});

export const endedProcess = object<EndedProcess>({ pid: count, command: text });

export const paneProcesses = object<PaneProcesses>({
  pane: name,
  name,
  cpu: number,
  memory: number,
  ports: list(port),
  withheld: names,
  cpuHistory: list(number, 10_000),
  processes: list(
    object<PaneProcesses['processes'][number]>({
      pid: count,
      started: name,
      parent: count,
      link: z.enum(['tree', 'session', 'marker', 'directory']),
      command: text,
      cpu: number,
      memory: number,
      ports: list(z.object({ port, address })),
      depth: count.max(10_000),
    }),
  ),
});

const receiptFields: Fields<Receipt> = {
  id: name,
  pane: name,
  status: z.enum(['delivered', 'queued', 'failed']),
  reason: wording.nullable(),
};
export const receipts = list(object<Receipt>(receiptFields));
export const queuedPrompts = list(object<QueuedPrompt>({ ...receiptFields, paneId: name, at: moment, text: prompt }));

export const account = object<AccountInfo>({ name, home: name, panes: names });

export const tailFields: Fields<OutputTail> = { output: text, firstLine: count };
export const checkFields: Fields<CheckResult> = {
  worktree: name,
  command: text,
  status: z.enum(['running', 'passed', 'failed']),
  stale: flag,
  exitCode: z.int().nullable(),
  at: moment,
  seconds: number,
  output: text,
};

/** The evidence is only ever printed, so the rest of it may be anything. */
export const explanation = z.looseObject({
  pane: name,
  state: name,
  reason: text,
  agent: name.nullish(),
  input: name.optional(),
});
