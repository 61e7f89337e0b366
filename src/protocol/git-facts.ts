import type { TrustItem } from './project-setup.ts';

export interface ProjectLocation {
  root: string;
  isRepository: boolean;
  /** Only for a bare repository: its worktrees, that of its default branch first, and the one that was asked about. */
  checkouts?: string[];
  current?: string | undefined;
}

export interface Branches {
  current: string | null;
  /** Local branches, then remote-tracking ones, each with the most recent commit first. */
  branches: string[];
}

export interface NewWorktree {
  name: string;
  path: string;
  branch: string;
  /** A branch or tag name, or a commit id. */
  base: string;
  /** The commit that was checked out. */
  head: string;
  createdBranch: boolean;
  /** The outermost folder that had to be made to hold it. */
  createdDirectory: string | null;
}

export interface ListedWorktree {
  path: string;
  branch: string | null;
  head: string;
  missing: boolean;
}

/** Where a worktree's branch stands, in commits. The base includes its upstream. */
export interface Standing {
  /** Its own commits. */
  ahead: number;
  /** The base's commits that it lacks. */
  behind: number;
  /** Its own commits that no remote has, or null if the repository has no remote or the branch is a fork's. */
  unpushed: number | null;
}

export const NO_STANDING: Standing = { ahead: 0, behind: 0, unpushed: null };

export interface WorktreeSummary {
  standing: Standing;
  tree: string;
  branch: string | null;
  added: number;
  removed: number;
  files: number;
}

export type SkipReason = 'too-large' | 'too-many' | 'nested-repository' | 'submodule-edits' | 'unreadable' | 'encoding';

/** Something in a worktree that a snapshot does not hold. A path that ends in `/` is a whole directory. */
export interface SkippedPath {
  path: string;
  reason: SkipReason;
  /** The reason in words, with the cap that applied. */
  note: string;
  tracked: boolean;
}

/** A worktree's files as a tree, and the files that the tree lacks. What is staged is not recorded. */
export interface Snapshot {
  tree: string;
  /** The commit that HEAD was at, if any. */
  head: string | undefined;
  skipped: SkippedPath[];
  /** Ignored files, and ignored directories with a final `/`. */
  ignored: string[];
  /** Checked-out submodules: the tree has their commit ids, but not their files or commits. */
  submodules: string[];
  /** Untrusted filters that the tree's files should have passed through. If there are any, do not commit it. */
  withheldFilters: string[];
}

/** A program that a repository names, and that canopy runs only once its id is trusted. */
export type RepositoryProgram = Omit<TrustItem, 'kind' | 'trusted'> & { kind: 'filter' | 'hook' };

/** Text that is not UTF-8 loses characters, so its exact bytes are in `base64`. Every other kind has a note that says what it is. */
export type FileContent =
  | { kind: 'text'; text: string; encoding: 'utf8' | 'unknown'; base64?: string; size: number }
  | { kind: 'binary'; note: string; size: number; type: string }
  | { kind: 'too-large'; note: string; size: number }
  | { kind: 'missing' | 'unreadable' | 'unavailable'; note: string };
