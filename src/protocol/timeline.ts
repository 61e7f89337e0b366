/** Something that happened in a project, as the part of the host that did it reports it. */
export interface Happening {
  /** Such as `prompt`, `checkpoint` or `merge`. */
  kind: string;
  /** Names. */
  pane: string | null;
  worktree: string | null;
  /** One line, for people. */
  text: string;
  /** The trees before and after, if it changed files. */
  change?: { from: string; to: string };
}
