import { z } from 'zod';
import type * as merging from '../merging.ts';
import { cliTerminal } from './popup.ts';
import { flag, objectId, plainText, request, target } from './request.ts';

const refName = plainText.min(1).max(1024);
const files = z.array(plainText);
const message = plainText.max(100_000);
/** Whether the hooks run. */
const verify = z.boolean().default(true);
/** What every request that runs hooks takes. */
const running = { verify, terminal: cliTerminal.optional() };
/** What every request that may commit takes. With `tree`, it is refused unless those are the worktree's files. */
const committing = { tree: objectId.optional(), anyway: flag, ...running };
const rewinding = { worktree: target, id: z.string().max(100) };
const pushing = { worktree: target, remote: refName.optional() };
/** `into` is a local branch, in place of the base. */
const landing = { worktree: target, into: refName.optional() };

export const mergeRequests = {
  'checkpoint.take': request({ worktree: target, label: plainText.max(200).optional() }).returns<merging.Checkpoint>(),
  'checkpoint.list': request({ worktree: target }).returns<merging.Checkpoint[]>(),
  'checkpoint.preview': request(rewinding).returns<merging.RewindPreview>(),
  'checkpoint.rewind': request({
    ...rewinding,
    force: flag,
    ...running,
    /** Refuse unless these are the commits that it undoes. */
    commits: z.array(z.string()).optional(),
  }).returns<merging.Rewound>(),
  'conflicts.list': request({}).returns<merging.Forecast>(),
  'conflicts.hunks': request({ tree: objectId, files }).returns<merging.ConflictedFile[]>(),
  /** Prompts its agent to merge a branch, or rebase onto it, and resolve what conflicts. */
  'conflicts.delegate': request({ worktree: target, base: refName, files, rebase: flag }).returns<{ pane: string }>(),
  'merge.preview': request({ ...landing, tree: committing.tree }).returns<merging.MergePreview>(),
  'merge.land': request({
    ...landing,
    ...committing,
    squash: flag,
    rebase: flag,
    message: message.optional(),
  }).returns<merging.Merged>(),
  'remote.fetch': request({}).returns<merging.Fetched[]>(),
  'merge.update': request({
    worktree: target,
    rebase: flag,
    fetch: z.boolean().default(true),
    ...running,
  }).returns<merging.Updated>(),
  'merge.stopped': request({ worktree: target }).returns<merging.Stopped | null>(),
  /** A rebase may stop again, at its next conflict. */
  'merge.finish': request({ worktree: target, ...running }).returns<{
    stopped: merging.Stopped | null;
    warnings: string[];
  }>(),
  'commit.preview': request({ worktree: target }).returns<{
    tree: string;
    files: number;
    leftOut: string | null;
    message: string;
  }>(),
  'merge.commit': request({ worktree: target, message, ...committing }).returns<merging.Committed>(),
  'push.preview': request(pushing).returns<merging.PushPreview>(),
  'merge.push': request({
    ...pushing,
    /** Commit first. */
    message: message.optional(),
    /** Leave out what is uncommitted. */
    committed: flag,
    ...committing,
  }).returns<merging.Pushed>(),
  'worktree.list': request({}).returns<merging.WorktreeInfo[]>(),
  /** What it holds that its base does not, in words. */
  'worktree.unmerged': request({ worktree: target }).returns<string[]>(),
  'worktree.remove': request({
    worktree: target,
    force: flag,
    closePanes: flag,
    /** The branch that should have its work, if not its base. */
    landedOn: refName.optional(),
  }).returns<merging.Removed>(),
  /** The worktrees that were started together with it, one for each agent. */
  'worktree.attempts': request({ worktree: target }).returns<string[]>(),
  /** Removes the others, unmerged as they are. */
  'worktree.keep': request({ worktree: target, others: z.array(target), closePanes: flag }).returns<
    merging.Removed[]
  >(),
  'worktree.removed': request({}).returns<merging.RemovedInfo[]>(),
  /** By id, or the latest of that name. */
  'worktree.restore': request({ name: target }).returns<merging.WorktreeInfo>(),
};
