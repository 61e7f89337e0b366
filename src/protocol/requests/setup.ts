import { z } from 'zod';
import type { PaneInfo } from '../pane-info.ts';
import type { CheckResult, Openable, OutputTail, TrustItem } from '../project-setup.ts';
import type { TimelineEntry } from '../timeline.ts';
import { flag, plainText, request, target } from './request.ts';

export const setupRequests = {
  'trust.list': request({}).returns<TrustItem[]>(),
  /** `shown` are the ids that the user saw: anything newer is refused. */
  'trust.approve': request({ shown: z.array(z.string().max(64)).max(1000) }).returns(),
  'trust.revoke': request({}).returns(),
  /** Resolves once the pane's own program runs. */
  'setup.answer': request({ pane: target, answer: z.enum(['retry', 'skip']) }).returns<PaneInfo>(),
  'worktree.openable': request({}).returns<Openable[]>(),
  /** `what` is a branch, or a worktree's name or path. */
  'worktree.open': request({
    what: plainText.min(1).max(4096),
    agent: z.string().optional(),
    command: z.array(plainText).default([]),
    prompt: z.string().optional(),
    setup: z.boolean().optional(),
  }).returns<PaneInfo[]>(),
  'worktree.forget': request({ worktree: target }).returns<{ name: string; path: string }>(),
  'check.run': request({ target }).returns<CheckResult & OutputTail>(),
  /** Of the check that this client started, while it runs. */
  'check.output': request({ target }).returns<OutputTail | null>(),
  'check.get': request({ target }).returns<CheckResult | null>(),
  'check.stop': request({ target }).returns(),
  'check.send': request({ target }).returns<{ pane: string }>(),
  'timeline.read': request({
    target: target.optional(),
    /** From the client's directory, or absolute. */
    file: plainText.min(1).max(4096).optional(),
    /** In milliseconds since 1970. */
    since: z.number().optional(),
    /** The `last` of an earlier answer. */
    after: z.int().min(0).default(0),
    limit: z.int().min(1).optional(),
    /** Waits until something has happened since `after`. */
    wait: flag,
  }).returns<{ entries: TimelineEntry[]; last: number; file?: string | undefined }>(),
};
