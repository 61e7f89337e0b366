import { z } from 'zod';
import { CONVERSATION_ID } from '../../../agents/options.ts';
import { PANE_COLOURS } from '../../../protocol/pane-info.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { programSchema } from '../../core/panes/program.ts';
import { projectFormat } from '../../core/projects/saved-project.ts';

const conversationSchema = z.object({
  agent: z.string(),
  /** The id is null while it is not known. */
  id: z.string().regex(CONVERSATION_ID).nullable(),
  /** For an agent that was typed into a shell: its options, without any first prompt. */
  options: z.array(z.string()).optional(),
});

export type Conversation = z.infer<typeof conversationSchema>;

const paneSchema = z.object({
  id: z.string().regex(/^%\d{1,12}$/),
  name: z.string().min(1),
  program: programSchema,
  cwd: z.string().startsWith('/'),
  worktree: z.string().nullable(),
  colour: z.enum(PANE_COLOURS).nullable(),
  marked: z.boolean(),
  /** `mark` and `pid` find the pane's processes if they outlive the host. */
  mark: z.uuid(),
  pid: z.int().nullable(),
  exited: z.boolean(),
  exitCode: z.int().nullable(),
  conversation: conversationSchema.nullable(),
  task: z.string().nullish(),
  usage: z
    .object({ model: z.string().nullable(), tokens: z.number().nullable(), contextPercent: z.number().nullable() })
    .optional(),
});

const schema = z.object({
  /** These three repeat project.json, so that either file is enough. */
  root: z.string().startsWith('/'),
  folder: projectFormat.schema.shape.folder,
  worktrees: projectFormat.schema.shape.worktrees.catch([]),
  /** The highest pane number so far, kept so that no later pane gets a closed pane's id. */
  lastNumber: z.int().min(0).max(1e12),
  panes: z
    .array(paneSchema)
    .refine((panes) => new Set(panes.map(({ id }) => id)).size === panes.length, 'two panes have one id'),
});

export type SavedPanes = z.infer<typeof schema>;
export type SavedPane = z.infer<typeof paneSchema>;

export const panesFormat = { version: 1, schema };

export const paneNumber = (id: string): number => Number(id.slice(1));

export function savedPane(pane: Pane): SavedPane {
  const {
    id,
    name,
    program,
    cwd,
    colour,
    marked,
    mark,
    lastPid: pid,
    exitCode,
    conversation,
    task,
    modelUsage: usage,
  } = pane;
  const worktree = pane.worktree?.name ?? null;
  const exited = pane.state === 'exited';
  return { id, name, program, cwd, worktree, colour, marked, mark, pid, exited, exitCode, conversation, task, usage };
}
