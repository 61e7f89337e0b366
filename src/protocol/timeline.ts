/** Something that happened in a project, as the part of the host that did it reports it. */
export interface TimelineEvent {
  /** Such as `prompt`, `checkpoint` or `merge`. */
  kind: string;
  /** Names. */
  pane: string | null;
  worktree: string | null;
  /** One line, for people. */
  text: string;
  /** The trees before and after, if it changed files. */
  change?: { from: string; to: string };
  /** The other panes that were in the worktree meanwhile, and may have made part of the change. */
  sharedWith?: string[];
  agent?: string | null;
  state?: string;
  exitCode?: number | null;
}

export interface TimelineEntry extends TimelineEvent {
  /** Counts up, within a project. */
  id: number;
  /** In ISO 8601. */
  at: string;
  /** What `change` touches, with both names of a rename. */
  files?: string[];
  /** How many more there are than are listed. */
  moreFiles?: number;
}
