import type { z } from 'zod';
import type { SkippedPath } from './git-facts.ts';
import type { diffFile, hunk } from './requests/review.ts';
import type { Badge } from './view.ts';

// Paths and text are as they are in the repository: pass them through visibleText before drawing them.

export const OVERSIZED_LINES = 10_000;

export interface DiffRange {
  from: string;
  to: string;
  skipped: SkippedPath[];
  /** The paths that git holds as conflicted, where `to` is the files on disk. */
  unmerged?: string[];
}

export type DiffFile = z.output<typeof diffFile>;
export type FileStatus = DiffFile['status'];
export type Hunk = z.output<typeof hunk>;
export type DiffLine = Hunk['lines'][number];

export interface FilePatch {
  hunks: Hunk[];
  /** What hunks cannot say: a rename, a mode, a binary, a link, an encoding. Never empty when `hunks` is. */
  notes: string[];
}

/** A file's entry as it was when marked viewed. A `DiffFile` will do. */
export type ViewedVersion = Pick<DiffFile, 'newBlob' | 'newMode' | 'oldPath'>;

/** Lines count from 1, and both ends are included. */
export interface LineRange {
  start: number;
  end: number;
}

export interface FollowedRange extends LineRange {
  /** A `deleted` range points at the line that now stands in its place. */
  state: 'unchanged' | 'edited' | 'deleted';
}

/** A file exactly as it was on disk, with no filter applied. */
export interface SavedFile {
  blob: string;
  symlink: boolean;
  permissions: number;
}

/** What a revert did, and so how to undo it. Null means that no file was there. */
export interface Reverted {
  changes: { path: string; before: SavedFile | null; after: SavedFile | null }[];
}

export const SCOPES = ['branch', 'uncommitted', 'turn', 'unseen'] as const;
export type Scope = (typeof SCOPES)[number];

/** Stands for the project's own directory where a worktree's name is expected. */
export const MAIN_CHECKOUT = '.';

export interface Diff {
  /** What the files are compared with: a ref, or another worktree. */
  base: string;
  from: string;
  to: string;
  files: DiffFile[];
  /** What to say when there are no files. */
  whenEmpty: string;
}

/** One of a branch's own commits, with the two trees of its diff. */
export interface BranchCommit {
  id: string;
  subject: string;
  author: string;
  isMerge: boolean;
  unpushed: boolean;
  from: string;
  to: string;
}

/** As git names them: `ours` comes first in the file. */
export const CONFLICT_SIDES = ['ours', 'theirs', 'both'] as const;
export type ConflictSide = (typeof CONFLICT_SIDES)[number];

export type ViewedMark = ViewedVersion & { path: string };

/** A mark counts for as long as the file is the one that was marked. */
export const isViewed = (file: DiffFile, mark: ViewedVersion | undefined): boolean =>
  mark !== undefined && mark.newBlob === file.newBlob && mark.newMode === file.newMode;

/** A review comment, at the place where its lines are now. */
export interface Comment {
  id: number;
  path: string;
  /** 0 for a comment on the whole file. */
  line: number;
  endLine: number;
  /** `old` is for removed lines, which keep the numbers that they had in `blob`. */
  side: 'old' | 'new';
  blob: string | null;
  text: string;
  /** The lines as they were when it was written. */
  quote: string[];
  sent: boolean;
  state: FollowedRange['state'];
  /** Set if it is a thread of the pull request, which review only shows. `more` counts the replies that are left out. */
  thread?: { posts: { author: string; trusted: boolean; text: string }[]; more: number; outdated: boolean };
}

/** A row of the table that compares worktrees. */
export interface Attempt {
  name: string;
  agent: string | null;
  state: string;
  files: number;
  added: number;
  removed: number;
  /** Spent in turns, the one under way included. */
  seconds: number;
  /** What the sidebar says of it, such as the result of its check. */
  badges: Badge[];
}
