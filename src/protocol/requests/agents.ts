// Requests about agents: their prompts, their alerts and their accounts.

import { z } from 'zod';
import { ALERT_STATES, type AlertState } from '../alerts.ts';
import { PANE_STATES, type PaneInfo } from '../pane-info.ts';
import type { QueuedPrompt, Receipt } from '../prompts.ts';
import { flag, request, target, timeoutMs } from './request.ts';

const id = z.string().max(100);
const attachment = z.strictObject({ name: z.string().max(1024), base64: z.base64() });
const states = z.array(z.enum([...PANE_STATES, 'done'])).min(1);

/** A pane's id, or the name of a worktree whose pull request has news, in the project with this root. */
const need = { root: z.string(), pane: target.optional(), worktree: target.optional() };

export interface AccountInfo {
  name: string;
  home: string;
  /** The names of the panes that use it. */
  panes: string[];
}

export const accountName = z.string().min(1).max(200);

export const agentRequests = {
  /** Answers once each prompt is delivered, has failed, or is held up. With `wait`, being held up is not enough. */
  'prompt.send': request({
    panes: z.string(),
    text: z.string(),
    files: z.array(attachment).max(100).default([]),
    wait: flag,
    timeoutMs,
  }).returns<Receipt[]>(),
  /** Saves a file where the pane can read it, as `prompt.send` does, and returns its path. */
  'pane.upload': request({ pane: target, file: attachment }).returns<string>(),
  'prompt.list': request({ pane: target.optional() }).returns<QueuedPrompt[]>(),
  /** Without an id, all those of the pane, or of the project. With `keep`, they stay in the list as unsent. */
  'prompt.cancel': request({ pane: target.optional(), id: id.optional(), keep: flag }).returns<QueuedPrompt[]>(),
  'prompt.retry': request({ id }).returns<Receipt[]>(),
  'pane.wait': request({ pane: target, states, timeoutMs }).returns<PaneInfo>(),

  /** Goes there, and gives a waiting pane the grid until it is answered. Returns false for a worktree with no pane. */
  'attention.visit': request(need).returns<boolean>(),
  /** Puts the layout back as it was before a run of visits. */
  'attention.leave': request({}).returns<boolean>(),
  /** Marks it as seen, without going there. */
  'attention.dismiss': request(need).returns(),
  /** Sets the states that a pane alerts on, and returns them. `default` is what the config says. */
  'attention.states': request({
    pane: target,
    states: z.union([z.literal('default'), z.array(z.enum(ALERT_STATES))]).optional(),
  }).returns<{ pane: string; states: AlertState[] }>(),

  'account.add': request({ name: accountName }).returns<AccountInfo>(),
  'account.list': request({}).returns<AccountInfo[]>(),
  /** With `dryRun` it only refuses what it would refuse, so that nobody is asked in vain. */
  'account.remove': request({ name: accountName, dryRun: z.boolean() }).returns<AccountInfo>(),
};
