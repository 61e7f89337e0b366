import type { Comment } from '../../../protocol/diff.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { placeOf } from '../../../text/reports.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { findPane } from '../../core/projects/lookup.ts';
import { queuePrompt } from '../prompts/index.ts';
import type { Checkout } from './checkout.ts';
import { type Notes, notebookOf } from './notebook.ts';

type SavedComment = Notes['comments'][number];

const MOST_QUOTED_LINES = 40;
const MOST_QUOTED_COLS = 400;

const asWritten = ({ anchor: { path, start, end, blob }, ...rest }: SavedComment): Comment => ({
  path,
  line: start,
  endLine: end,
  ...rest,
  blob,
  state: 'unchanged',
});

export async function addComment(checkout: Checkout, params: CheckedParams<'comment.add'>): Promise<Comment> {
  const { path: file, line: start, endLine: end, drawn, content, side, text } = params;
  const anchored = await checkout.read('anchorComment', { file, start, end, drawn, content });
  const notebook = await notebookOf(checkout);
  const comment = { id: ++notebook.notes.lastId, ...anchored, side, text, sent: false };
  notebook.notes.comments.push(comment);
  await notebook.save();
  return asWritten(comment);
}

/** In the order of their paths and lines. */
export async function listComments(checkout: Checkout, tree?: string): Promise<Comment[]> {
  const saved = [...(await notebookOf(checkout)).notes.comments];
  if (saved.length === 0) return [];
  const places = await checkout.read('placeComments', { anchors: saved.map(({ anchor }) => anchor), tree });
  return saved
    .map(asWritten)
    .map((comment, index) => {
      const place = comment.side === 'new' && places[index];
      return place
        ? { ...comment, path: place.path, line: place.start, endLine: place.end, state: place.state }
        : comment;
    })
    .sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
}

export async function changeComments(
  checkout: Checkout,
  ids: number[],
  change: (comment: SavedComment) => SavedComment | [],
): Promise<void> {
  const notebook = await notebookOf(checkout);
  const { notes } = notebook;
  const unknown = ids.find((id) => !notes.comments.some((comment) => comment.id === id));
  if (unknown !== undefined) {
    throw new UserError(`${checkout.name} has no comment ${unknown}. "canopy comments ${checkout.name}" lists them.`);
  }
  notes.comments = notes.comments.flatMap((comment) => (ids.includes(comment.id) ? change(comment) : comment));
  await notebook.save();
}

/** Never a shell, which would run the quoted code. */
function recipient({ project, worktree, name }: Checkout, target: string): Pane {
  const agents = project.panes.filter((pane) => pane.worktree === worktree && pane.agent && pane.state !== 'exited');
  const agent = agents.find((pane) => pane === findPane(project, target)) ?? agents[0];
  if (agent) return agent;
  throw new UserError(
    `No agent is running in ${worktree ? name : 'the main checkout'}, so the comments were kept. Start one there with "canopy new --in ${target} --agent AGENT".`,
  );
}

export async function sendComments(checkout: Checkout, target: string): Promise<{ pane: string; count: number }> {
  const [notebook, placed] = await Promise.all([notebookOf(checkout), listComments(checkout)]);
  // Read again, and marked at once, so that two requests together do not both send them.
  const saved = notebook.notes.comments.filter(({ id, sent }) => !sent && placed.some((one) => one.id === id));
  if (saved.length === 0) throw new UserError('There are no unsent comments. Write one first.');
  const pane = recipient(checkout, target);
  const unsent = placed.filter(({ id }) => saved.some((one) => one.id === id));
  for (const comment of saved) comment.sent = true;
  try {
    await queuePrompt(pane, promptFor(unsent));
  } catch (error) {
    for (const comment of saved) comment.sent = false;
    throw error;
  }
  await notebook.save();
  return { pane: pane.name, count: unsent.length };
}

const REMARKS = {
  old: ' (lines that you removed, numbered as they were)',
  unchanged: '',
  edited: ' (changed since; quoted as I read it)',
  deleted: ' (deleted since; quoted as I read it)',
};

function promptFor(comments: Comment[]): string {
  const entry = (comment: Comment, index: number) => {
    const { quote, side, state, text } = comment;
    const quoted = quote.slice(0, MOST_QUOTED_LINES).map((line) => {
      const shown = line.slice(0, MOST_QUOTED_COLS).split('\t').map(visibleText).join('\t');
      return `> ${shown}${line.length > MOST_QUOTED_COLS ? '…' : ''}`;
    });
    if (quote.length > quoted.length) quoted.push(`> … and ${quote.length - quoted.length} more lines`);
    const heading = `${index + 1}. ${visibleText(placeOf(comment))}${REMARKS[side === 'old' ? side : state]}`;
    return [heading, ...quoted, text].join('\n');
  };
  const these = comments.length === 1 ? 'this comment' : `these ${comments.length} comments`;
  return [`I reviewed your changes. Please address ${these}.`, ...comments.map(entry)].join('\n\n');
}
