import { z } from 'zod';

const names = z.array(z.string());
const treeId = z.string().regex(/^[0-9a-f]{40,64}$/);

export interface LineCounts {
  added: number;
  removed: number;
}

/** An entry of a project's timeline, as it is stored and as clients get it. */
export const timelineEntry = z.object({
  /** Ids count up within a project. */
  id: z.int(),
  at: z.iso.datetime(),
  /** Such as `prompt`, `checkpoint` or `merge`. */
  kind: z.string(),
  /** The pane and the worktree are given by name. */
  pane: z.string().nullable(),
  worktree: z.string().nullable(),
  /** One line, for people. */
  text: z.string(),
  /** The trees before and after, if it changed files. */
  change: z.object({ from: treeId, to: treeId }).optional(),
  /** What `change` touches, with both names of a rename. */
  files: names.optional(),
  /** How many more files there are than are listed. */
  moreFiles: z.int().optional(),
  /** The lines that `change` adds and removes. */
  added: z.int().optional(),
  removed: z.int().optional(),
  /** For a turn: the start of its prompt, as one line. */
  prompt: z.string().optional(),
  /** The other panes that were in the worktree meanwhile, and may have made part of the change. */
  sharedWith: names.optional(),
  agent: z.string().nullable().optional(),
  state: z.string().optional(),
  exitCode: z.int().nullable().optional(),
});

export type TimelineEntry = z.output<typeof timelineEntry>;

/** Something that happened in a project, as the part of the host that did it reports it. */
export type TimelineEvent = Omit<TimelineEntry, 'id' | 'at' | 'files' | 'moreFiles' | keyof LineCounts>;
