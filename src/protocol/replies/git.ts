// What a host says about diffs, checkpoints, merges and pull requests.
import { z } from 'zod';
import type * as diffs from '../diff.ts';
import type { FileContent, Standing } from '../git-facts.ts';
import type * as merging from '../merging.ts';
import type * as forge from '../pull-requests.ts';
import { MERGE_METHODS } from '../pull-requests.ts';
import { diffFile, hunk } from '../requests/review.ts';
import { type TimelineEntry, timelineEntry } from '../timeline.ts';
import { badges } from './panes.ts';
import {
  count,
  type Fields,
  flag,
  isoMoment,
  list,
  name,
  names,
  number,
  object,
  prompt,
  text,
  texts,
  wording,
  wordings,
} from './parts.ts';

export const standingFields: Fields<Standing> = { ahead: count, behind: count, unpushed: count.nullable() };

export const diff = object<diffs.Diff>({
  base: name,
  from: name,
  to: name,
  files: list(diffFile.strip()),
  whenEmpty: wording,
});

export const patch = object<diffs.FilePatch>({
  hunks: list(z.object({ ...hunk.shape, lines: list(hunk.shape.lines.element.strip(), 2_000_000) })),
  notes: wordings,
});

export const fileContent: z.ZodType<FileContent> = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('text'),
    text,
    encoding: z.enum(['utf8', 'unknown']),
    base64: text.optional(),
    size: count,
  }),
  z.object({ kind: z.literal('binary'), note: wording, size: count, type: name }),
  z.object({ kind: z.literal('too-large'), note: wording, size: count }),
  z.object({ kind: z.enum(['missing', 'unreadable', 'unavailable']), note: wording }),
]);

export const viewedMark = object<diffs.ViewedMark>({
  path: name,
  newBlob: name.nullable(),
  newMode: name.nullable(),
  oldPath: name.nullable(),
});

export const branchCommit = object<diffs.BranchCommit>({
  id: name,
  subject: text,
  author: text,
  isMerge: flag,
  unpushed: flag,
  from: name,
  to: name,
});

export const comment = object<diffs.Comment>({
  id: z.int(),
  path: name,
  line: count,
  endLine: count,
  side: z.enum(['old', 'new']),
  blob: name.nullable(),
  text,
  quote: texts,
  sent: flag,
  state: z.enum(['unchanged', 'edited', 'deleted']),
  thread: z
    .object({ posts: list(z.object({ author: name, trusted: flag, text })), more: count, outdated: flag })
    .optional(),
});

export const attempt = object<diffs.Attempt>({
  name,
  agent: name.nullable(),
  state: name,
  files: count,
  added: count,
  removed: count,
  seconds: number,
  badges,
});

export const entry: z.ZodType<TimelineEntry> = timelineEntry.extend({
  at: isoMoment,
  files: names.optional(),
  sharedWith: names.optional(),
});

const checkpointFields: Fields<merging.Checkpoint> = {
  id: name,
  at: isoMoment,
  label: text,
  tree: name,
  from: name,
  lacks: names,
  prompt: text.nullable(),
  added: count.optional(),
  removed: count.optional(),
};
const rewindFields: Fields<merging.RewindPreview> = {
  ...checkpointFields,
  commits: texts,
  onlyFiles: wording.nullable(),
  beyondReach: names,
  conflicts: names,
};
export const checkpoint = object<merging.Checkpoint>(checkpointFields);
export const rewindPreview = object<merging.RewindPreview>(rewindFields);
export const rewound = object<merging.Rewound>({ ...rewindFields, undo: checkpoint, warnings: wordings });

export const forecast = object<merging.Forecast>({
  conflicts: list(object<merging.Conflict>({ a: name, b: name, withBase: flag, files: names, tree: name })),
  unknown: list(z.object({ name, why: wording })),
});

export const conflictedFile = object<merging.ConflictedFile>({
  path: name,
  hunks: list(object<merging.ConflictHunk>({ line: count, a: texts, b: texts })),
});

const landing = {
  into: name,
  source: name,
  tree: name,
  files: count,
  untracked: names,
  leftOut: names,
  markers: names,
  conflicts: names,
};
const committedFields: Fields<merging.Committed> = { commit: name.nullable(), warnings: wordings };

export const mergePreview = object<merging.MergePreview>({
  ...landing,
  plainMerge: z.enum(['commit', 'fast-forward', 'refused']),
  blockers: wordings,
  notes: wordings,
  messages: z.object({ merge: text, squash: text, commit: text }),
});
export const merged = object<merging.Merged>({ ...landing, ...committedFields });
export const stopped = object<merging.Stopped>({ kind: z.enum(['merge', 'rebase']), conflicts: names }).nullable();
export const finished = z.object({ stopped, warnings: wordings });
export const committed = object<merging.Committed>(committedFields);
export const updated = object<merging.Updated>({
  ...committedFields,
  base: name,
  source: name,
  rebased: flag,
  conflicts: names,
});

export const pushPreview = object<merging.PushPreview>({
  remote: name,
  branch: name,
  head: name,
  lease: name.nullable(),
  message: text,
  tree: name,
  uncommitted: count,
  uncommittedNames: wording.optional(),
  commits: texts,
  leftOut: wording.nullable(),
  rewound: texts,
});
export const pushed = object<merging.Pushed>({ remote: name, branch: name, commit: name, warnings: wordings });
export const fetched = object<merging.Fetched>({
  base: name,
  upstream: name.nullable(),
  moved: flag,
  skipped: wording.nullable(),
  error: wording.nullable(),
});

export const pullRequestFields: Fields<forge.PullRequestSummary> = {
  number: count,
  url: name.regex(/^https?:\/\/[^\s\p{Cc}]+$/u),
  title: wording,
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  checks: z.enum(['passing', 'failing', 'pending', 'none']),
  review: z.enum(['approved', 'changes_requested', 'required', 'none']),
  unresolved: count,
  conflict: flag,
  head: name,
  updatedAt: name,
  stale: flag,
};
const pullRequestSummary = object<forge.PullRequestSummary>(pullRequestFields);
export const pullRequest = object<forge.PullRequestInfo>({ ...pullRequestFields, worktree: name });

export const proposal = object<forge.Proposal>({
  repository: name,
  base: name,
  push: pushPreview,
  existing: pullRequestSummary.nullable(),
  title: text,
  body: text,
  message: text,
  notes: wordings,
});
export const pullRequestMergePreview = object<forge.PullRequestMergePreview>({
  pr: pullRequestSummary,
  base: name,
  methods: list(z.enum(MERGE_METHODS), MERGE_METHODS.length),
  blockers: wordings,
});

const quotedFields = { text: prompt, leftOut: names, number: count };
export const feedback = object<forge.Feedback>({ ...quotedFields, pane: z.object({ id: name, name }) });
export const issuePrompt = object<forge.IssuePrompt>({ ...quotedFields, name });
export const issues = list(object<forge.IssueSummary>({ number: count, title: wording, author: name }));

export const worktree = object<merging.WorktreeInfo>({
  ...standingFields,
  name,
  path: name,
  branch: name.nullable(),
  base: name,
  panes: names,
  pr: pullRequestSummary.nullable(),
  missing: flag,
  fetchError: wording.nullable(),
});

const removedFields: Fields<merging.RemovedInfo> = {
  id: name,
  name,
  branch: name.nullable(),
  at: isoMoment,
  until: isoMoment,
};
export const removedInfo = object<merging.RemovedInfo>(removedFields);
export const removed = object<merging.Removed>({
  ...removedFields,
  keptBranch: name.nullable(),
  setAside: name.nullable(),
});
