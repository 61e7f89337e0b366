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

const NAMED_FILES = 3;

/** What happened, in one line. `file` is named first. */
export function entryText(entry: TimelineEntry, file = ''): string {
  const { pane, text, files = [], moreFiles = 0, sharedWith = [] } = entry;
  const first = (path: string) => Number(file !== '' && path.startsWith(file));
  const named = files.toSorted((a, b) => first(b) - first(a)).slice(0, NAMED_FILES);
  const unnamed = files.length + moreFiles - named.length;
  const shared =
    sharedWith.length > 0 ? ` (${pane ? 'worktree shared with' : 'panes there:'} ${sharedWith.join(', ')})` : '';
  return `${text}${shared}${named.length > 0 ? `: ${named.join(', ')}` : ''}${unnamed > 0 ? ` and ${unnamed} more` : ''}`;
}

/** In local time, as `2025-03-01` and `14:05:09`. */
export function entryTime({ at }: TimelineEntry): { date: string; time: string } {
  const moment = new Date(at);
  const local = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString();
  return { date: local.slice(0, 10), time: local.slice(11, 19) };
}
