import { z } from 'zod';
import type {
  Checkpoint,
  Committed,
  ConflictedFile,
  Forecast,
  Merged,
  MergePreview,
  Pushed,
  PushPreview,
  Removed,
  RemovedInfo,
  RewindPreview,
  Rewound,
  Updated,
  WorktreeInfo,
} from '../merging.ts';
import { cliTerminal } from './popup.ts';
import { plainText, request, target } from './request.ts';

const flag = z.boolean().default(false);
const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'is not a git object id');
const refName = plainText.min(1).max(1024);
const message = plainText.max(100_000);
/** Whether the hooks run. */
const verify = z.boolean().default(true);
/** What every request that runs hooks takes. */
const running = { verify, terminal: cliTerminal.optional() };
const rewinding = { worktree: target, id: z.string().max(100) };
const pushing = { worktree: target, remote: refName.optional() };
const landing = {
  worktree: target,
  /** A local branch, in place of the base. */
  into: refName.optional(),
  /** Refuse unless these are its files. */
  tree: objectId.optional(),
};

export const mergeRequests = {
  'checkpoint.take': request({ worktree: target, label: plainText.max(200).optional() }).returns<Checkpoint>(),
  'checkpoint.list': request({ worktree: target }).returns<Checkpoint[]>(),
  'checkpoint.preview': request(rewinding).returns<RewindPreview>(),
  'checkpoint.rewind': request({
    ...rewinding,
    force: flag,
    ...running,
    /** Refuse unless these are the commits that it undoes. */
    commits: z.array(z.string()).optional(),
  }).returns<Rewound>(),
  'conflicts.list': request({}).returns<Forecast>(),
  'conflicts.hunks': request({ tree: objectId, files: z.array(plainText) }).returns<ConflictedFile[]>(),
  /** Prompts its agent to merge a branch and resolve what conflicts. */
  'conflicts.delegate': request({ worktree: target, base: refName, files: z.array(plainText) }).returns<{
    pane: string;
  }>(),
  'merge.preview': request(landing).returns<MergePreview>(),
  'merge.land': request({
    ...landing,
    squash: flag,
    message: message.optional(),
    anyway: flag,
    ...running,
  }).returns<Merged>(),
  'merge.update': request({ worktree: target, ...running }).returns<Updated>(),
  'commit.preview': request({ worktree: target }).returns<{ tree: string; files: number; leftOut: string | null }>(),
  'merge.commit': request({
    worktree: target,
    message,
    tree: objectId.optional(),
    anyway: flag,
    ...running,
  }).returns<Committed>(),
  'push.preview': request(pushing).returns<PushPreview>(),
  'merge.push': request({
    ...pushing,
    /** Commit first. */
    message: message.optional(),
    /** Leave out what is uncommitted. */
    committed: flag,
    tree: objectId.optional(),
    anyway: flag,
    ...running,
  }).returns<Pushed>(),
  'worktree.list': request({}).returns<WorktreeInfo[]>(),
  /** What it holds that its base does not, in words. */
  'worktree.unmerged': request({ worktree: target }).returns<string[]>(),
  'worktree.remove': request({
    worktree: target,
    force: flag,
    closePanes: flag,
    /** The branch that should have its work, if not its base. */
    landedOn: refName.optional(),
  }).returns<Removed>(),
  /** The worktrees that were started together with it, one for each agent. */
  'worktree.attempts': request({ worktree: target }).returns<string[]>(),
  /** Removes the others, unmerged as they are. */
  'worktree.keep': request({ worktree: target, others: z.array(target), closePanes: flag }).returns<Removed[]>(),
  'worktree.removed': request({}).returns<RemovedInfo[]>(),
  /** By id, or the latest of that name. */
  'worktree.restore': request({ name: target }).returns<WorktreeInfo>(),
};
