import type { Diff, DiffRange } from '../../../protocol/diff.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import type { Checkout } from './checkout.ts';
import { knownBranch } from './marks.ts';
import { notebookOf } from './notebook.ts';

type Query = Omit<CheckedParams<'review.diff'>, 'against'> & { against: Checkout | undefined };
type Resolved = DiffRange & Pick<Diff, 'base' | 'whenEmpty'>;

export async function diffOf(checkout: Checkout, query: Query): Promise<Diff> {
  const { name, isRepository } = checkout.project;
  if (!isRepository)
    throw new UserError(`${name} is not a git repository, so it has no diff. "git init" makes it one.`);
  const { base, whenEmpty, ...range } = await resolve(checkout, query);
  const files = await checkout.read('diffFiles', { ...range, ignoreWhitespace: query.ignoreWhitespace });
  return { base, from: range.from, to: range.to, files, whenEmpty };
}

export async function glanceAt({ worktree, base }: Checkout): Promise<Diff | null> {
  const branch = worktree && (await knownBranch(worktree));
  return branch?.files.length ? { ...branch, base, whenEmpty: '' } : null;
}

const filesNow = (checkout: Checkout) => checkout.read('resolveRange', { scope: 'uncommitted', base: checkout.base });

async function resolve(checkout: Checkout, { scope, base = checkout.base, against, range }: Query): Promise<Resolved> {
  if (range) return { ...range, skipped: [], base, whenEmpty: 'No files changed.' };
  if (against) return between(checkout, against);
  if (scope === 'turn') return lastTurn(checkout, base);
  if (scope === 'uncommitted') return { ...(await filesNow(checkout)), base, whenEmpty: 'Nothing is uncommitted.' };
  const branch = await checkout.read('resolveRange', { scope: 'branch', base });
  if (scope === 'branch') return { ...branch, base, whenEmpty: `No changes against ${base}.` };

  const { marks } = (await notebookOf(checkout)).notes;
  // The snapshot has no version of these, so a mark on one says nothing of its content.
  const unread = new Set(branch.skipped.map(({ path }) => path));
  const viewed = Object.fromEntries(marks.filter(({ path }) => !unread.has(path)).map((mark) => [mark.path, mark]));
  const from = await checkout.read('unseenTree', { from: branch.from, viewed });
  return { ...branch, from, base, whenEmpty: 'Nothing is unseen: every change has been viewed.' };
}

async function between(checkout: Checkout, other: Checkout): Promise<Resolved> {
  if (other.project !== checkout.project) throw new UserError('Only worktrees of one project can be compared.');
  const [theirs, ours] = await Promise.all([filesNow(other), filesNow(checkout)]);
  return {
    from: theirs.to,
    to: ours.to,
    skipped: [...new Map([...theirs.skipped, ...ours.skipped].map((entry) => [entry.path, entry])).values()],
    base: other.name,
    whenEmpty: `${checkout.name} and ${other.name} have the same files.`,
  };
}

async function lastTurn(checkout: Checkout, base: string): Promise<Resolved> {
  // Through the project's queue, behind the snapshots of a turn that has just begun or ended.
  const scan = checkout.git('resolveRange', { scope: 'uncommitted', base });
  const [notebook, now] = await Promise.all([notebookOf(checkout), scan]);
  await new Promise(setImmediate);
  const { turn } = notebook.notes;
  if (!turn) return { from: now.to, to: now.to, skipped: [], base, whenEmpty: 'No agent has had a turn here yet.' };
  const whenEmpty = turn.to ? 'The last turn changed no files.' : 'This turn has changed no files so far.';
  return { from: turn.from, to: turn.to ?? now.to, skipped: now.skipped, base, whenEmpty };
}
