import type { Worktree } from '../../core/projects/worktree.ts';
import { maskTasksNow } from '../tasks/index.ts';

const LONGEST_SUBJECT = 72;

/** The worktree's task as the subject of a commit: its first line, or if that is long, its first sentence or words. */
export function taskSubject({ task, panes }: Pick<Worktree, 'task' | 'panes'>): string | undefined {
  const text = task ?? panes.find((pane) => pane.task)?.task ?? '';
  const line = (text.trim().split('\n')[0] ?? '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/^#+ /, '')
    .trim();
  const characters = [...line];
  if (characters.length <= LONGEST_SUBJECT) return line.replace(/(?<!\.)\.$/, '') || undefined;
  const start = characters.slice(0, LONGEST_SUBJECT - 1).join('');
  return /^(.{20,}?)[.!?] /.exec(start)?.[1] ?? `${start.replace(/(?<=.{20})[,;:]? \S*$/, '')}…`;
}

/** The same, without any key that a `.env` file holds by now. */
export async function maskedSubject(worktree: Worktree): Promise<string | undefined> {
  await maskTasksNow(worktree.project.host);
  return taskSubject(worktree);
}
