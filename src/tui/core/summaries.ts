// The sidebar, the inbox, the search and the key that goes to whoever needs the user all work from this one list.
import type { PaneSummary, ProjectSummary, View } from '../../protocol/view.ts';
import type { Span } from '../widgets/line.tsx';

/** Every project that the client knows of, the one on screen first. */
export function projectSummaries({ project, panes, worktrees, otherProjects }: View): ProjectSummary[] {
  const news = worktrees.flatMap(({ name, pr }) => (pr?.news ? { worktree: name, text: pr.news } : []));
  return [{ ...project, members: panes, news }, ...otherProjects];
}

/** What a waiting pane asks about, in one line: the command or the file if that is known, or else its question. */
export function askedAbout({ dialog, question }: PaneSummary): Span | undefined {
  const subject = dialog?.subject?.trim();
  if (!subject) return question ? { text: question, tone: 'warning', yields: 'truncate-end' } : undefined;
  const text = subject.replace(/\s*\n\s*/g, ' ↵ ') + (dialog?.blind && !subject.endsWith('…') ? '…' : '');
  const isPath = /^\S*\/\S*$/.test(text);
  return { text, tone: 'warning', bold: true, yields: isPath ? 'truncate-start' : 'truncate-end' };
}
