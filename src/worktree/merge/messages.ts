// The commit messages that canopy suggests.
import type { MergePreview } from '../../protocol/merging.ts';
import { someOf } from '../../text/words.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { changesBetween } from '../git/trees.ts';
import type { Work } from './work.ts';

const VERBS: Record<string, string> = { A: 'Add', D: 'Remove' };

/** For uncommitted work: the task, or without one, what it does to which files. */
export async function suggestCommitMessage(git: Git, { head, files }: Work, task: string | undefined): Promise<string> {
  if (task) return task;
  const changes = await changesBetween(git, head, files.tree);
  const [verb = 'Change', other] = new Set(changes.map(({ status }) => VERBS[status] ?? 'Change'));
  const names = changes.map(({ path }) => fromRaw(path.slice(path.lastIndexOf('/') + 1)).replace(/\p{Cc}/gu, ' '));
  return `${other ? 'Change' : verb} ${someOf(names, 3)}`.trim();
}

/** `range` selects the worktree's own commits. The first of them stands in for a task that it does not have. */
export async function suggestMessages(
  git: Git,
  work: Work,
  range: string[],
  task: string | undefined,
): Promise<MergePreview['messages']> {
  const listing = await git.text(['log', '-z', '--no-merges', '--reverse', '-50', '--format=%B', ...range, '--']);
  const commits = listing.split('\0').flatMap((message) => message.trim() || []);
  const subjects = commits.map((message) => message.split('\n')[0] ?? '');
  const commit = work.tip === work.head ? '' : await suggestCommitMessage(git, work, task);
  const merge = task ?? subjects[0] ?? (commit || `Merge ${work.branch ?? work.head}`);
  // A commit that holds all the work was written to describe it.
  const whole = commits.length === 1 && (work.tip === work.head || !task) && commits[0];
  const squash = whole || `${merge}\n\n${subjects.map((subject) => `* ${subject}`).join('\n')}`.trim();
  return { merge, squash, commit };
}
