import { z } from 'zod';
import type { Comment } from '../diff.ts';
import type { PaneInfo } from '../pane-info.ts';
import type * as forge from '../pull-requests.ts';
import { MERGE_METHODS } from '../pull-requests.ts';
import { paneRequests } from './panes.ts';
import { cliTerminal } from './popup.ts';
import { flag, objectId, plainText, request, target } from './request.ts';

const number = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);
/** The address from which the user took the number. It must be of this project's repository. */
const url = plainText.max(2048).optional();
const refName = plainText.min(1).max(1024);
const newPane = paneRequests['pane.new'].params;
const proposing = {
  worktree: target,
  base: refName.optional(),
  remote: refName.optional(),
  /** Open another, although the branch's last one was closed or merged. */
  new: flag,
};
/** With `tree`, a merge is refused unless those are the worktree's files. */
const merging = { worktree: target, tree: objectId.optional() };

export const pullRequestRequests = {
  /** Asks the forge now, about one worktree or all. */
  'pr.status': request({ worktree: target.optional() }).returns<forge.PullRequestInfo[]>(),
  'pr.propose': request({ ...proposing, tree: objectId.optional() }).returns<forge.Proposal>(),
  /** Commits, pushes, and opens the pull request or updates it. What is left out stays as it is, or gets a default. */
  'pr.create': request({
    ...proposing,
    title: plainText.max(256, 'can have at most 256 characters').optional(),
    body: plainText.max(65_536, 'can have at most 65,536 characters').optional(),
    draft: z.boolean().optional(),
    message: plainText.max(100_000).optional(),
    tree: objectId.optional(),
    anyway: flag,
    verify: z.boolean().default(true),
    terminal: cliTerminal.optional(),
  }).returns<{ pr: forge.PullRequestInfo; created: boolean; warnings: string[] }>(),
  /** The unresolved threads, placed on the lines of `tree`, or else of the files as they are now. */
  'pr.threads': request({ worktree: target, tree: objectId.optional() }).returns<Comment[]>(),
  /** Only makes the prompt. The client sends it with `prompt.send`, so what was shown is what is sent. */
  'pr.feedback': request({ worktree: target, allAuthors: flag }).returns<forge.Feedback>(),
  'pr.mergePreview': request(merging).returns<forge.PullRequestMergePreview>(),
  'pr.merge': request({
    ...merging,
    method: z.enum(MERGE_METHODS).optional(),
    /** The commit that the user saw, or the start of its id. By default, the worktree's HEAD. */
    head: z
      .string()
      .regex(/^[0-9a-f]{7,64}$/, 'is not a commit id')
      .optional(),
    anyway: flag,
  }).returns<forge.PullRequestInfo>(),
  'pr.list': request({}).returns<forge.IssueSummary[]>(),
  'pr.open': request({ number, url, pane: newPane }).returns<PaneInfo[]>(),

  /** The open issues, latest first. */
  'issue.list': request({}).returns<forge.IssueSummary[]>(),
  'issue.prompt': request({ number, url, allAuthors: flag }).returns<forge.IssuePrompt>(),
  /** As `pane.new`. The worktrees remember the issue, and only an agent is given the prompt. */
  'issue.start': request({ number, pane: newPane }).returns<PaneInfo[]>(),
};
