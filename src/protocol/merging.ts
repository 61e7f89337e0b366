// What the host says about checkpoints, conflicts, merges and removals.
import type { Standing } from './git-facts.ts';

import type { PullRequestSummary } from './pull-requests.ts';

export const RESTORABLE_DAYS = 30;

export interface Checkpoint {
  id: string;
  /** ISO 8601. */
  at: string;
  label: string;
  tree: string;
  /** The tree of the checkpoint before it; for the oldest, that of the last commit at the time. */
  from: string;
  /** Paths that were there and that it does not hold, ignored ones aside. */
  lacks: string[];
  /** For one that was made after a turn: the start of that turn's prompt. */
  prompt: string | null;
  /** In a list: the lines that were added and removed since `from`. */
  added?: number;
  removed?: number;
}

export interface RewindPreview extends Checkpoint {
  /** The short id and subject of each commit that leaves the branch. */
  commits: string[];
  /** If the commits have to stay, a sentence that says why. */
  onlyFiles: string | null;
  /** Files that it lacks, and that have changed since. */
  beyondReach: string[];
  /** Files in which it conflicts with what has come from the base since. */
  conflicts: string[];
}

export interface Rewound extends RewindPreview {
  /** The checkpoint that takes the rewind back. */
  undo: Checkpoint;
  warnings: string[];
}

export interface Conflict {
  /** A worktree's name. */
  a: string;
  /** Another's, or with `withBase`, the base. */
  b: string;
  withBase: boolean;
  files: string[];
  /** The attempted merge, with conflict markers in its files. */
  tree: string;
}

export interface Forecast {
  conflicts: Conflict[];
  /** Worktrees about which nothing could be said. */
  unknown: { name: string; why: string }[];
}

export interface ConflictHunk {
  line: number;
  a: string[];
  b: string[];
}

/** A file with no hunks conflicts as a whole: it is binary, or was deleted or moved on one side. */
export interface ConflictedFile {
  path: string;
  hunks: ConflictHunk[];
}

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export interface MergePreview {
  /** The branch that it lands on. */
  into: string;
  /** That branch, or its upstream if it is first fast-forwarded to that. */
  source: string;
  /** What it comes to with neither a squash nor a rebase, by `merge.ff`. */
  plainMerge: 'commit' | 'fast-forward' | 'refused';
  /** The worktree's files. */
  tree: string;
  /** How many files of that branch change. */
  files: number;
  /** Files that git does not track yet, and that the merge adds. */
  untracked: string[];
  /** What a snapshot does not hold, and so stays behind. */
  leftOut: string[];
  /** Files to which it adds conflict markers. */
  markers: string[];
  conflicts: string[];
  /** Why it is refused unless the user insists, in sentences. */
  blockers: string[];
  /** What else the user may want to know first. */
  notes: string[];
  /** For the merge commit, for a squash, and for a commit of the uncommitted work alone. */
  messages: { merge: string; squash: string; commit: string };
}

export interface Merged extends Omit<MergePreview, 'messages' | 'plainMerge' | 'blockers' | 'notes'> {
  /** Null if nothing was changed: there are conflicts, or the work was there already. */
  commit: string | null;
  warnings: string[];
}

export interface Updated {
  base: string;
  /** The branch that came in: the base, or its upstream. */
  source: string;
  rebased: boolean;
  /** Null if nothing was changed: there are conflicts, or it was up to date. */
  commit: string | null;
  conflicts: string[];
  warnings: string[];
}

/** A merge or a rebase that git has left unfinished. */
export interface Stopped {
  kind: 'merge' | 'rebase';
  /** The files that are not resolved yet. */
  conflicts: string[];
}

export interface Committed {
  /** Null if nothing was uncommitted. */
  commit: string | null;
  warnings: string[];
}

export interface PushPreview {
  remote: string;
  branch: string;
  head: string;
  /** After a rebase, the remote's commit that the push replaces. */
  lease: string | null;
  /** A message for the uncommitted work. */
  message: string;
  /** The worktree's files, and how many of them are uncommitted. */
  tree: string;
  uncommitted: number;
  /** The first few of those files, in words. */
  uncommittedNames?: string | undefined;
  /** The commits that no remote has yet. */
  commits: string[];
  /** A sentence on what no commit would hold, if anything. */
  leftOut: string | null;
  /** Commits that a rewind has undone, and that are still on the branch. */
  rewound: string[];
}

export interface Pushed {
  remote: string;
  branch: string;
  commit: string;
  warnings: string[];
}

/** What came of fetching one base's upstream. */
export interface Fetched {
  base: string;
  upstream: string | null;
  moved: boolean;
  /** Why it was not tried, or why it failed, in sentences. */
  skipped: string | null;
  error: string | null;
}

export interface WorktreeInfo extends Standing {
  name: string;
  path: string;
  branch: string | null;
  base: string;
  panes: string[];
  /** As last known: the forge is not asked. */
  pr: PullRequestSummary | null;
  /** Its folder is gone. */
  missing: boolean;
  /** Why the last fetch of its base failed, so that `behind` may be old. */
  fetchError: string | null;
}

export interface RemovedInfo {
  /** Tells apart those of one name. */
  id: string;
  name: string;
  branch: string | null;
  /** ISO 8601. */
  at: string;
  until: string;
}

export interface Removed extends RemovedInfo {
  /** Its branch, if that was not deleted. */
  keptBranch: string | null;
  /** The folder that holds what the snapshot lacks, if there is any such thing. */
  setAside: string | null;
}
