import { type Diff, type DiffFile, isViewed } from '../../../protocol/diff.ts';
import type { Badge } from '../../../protocol/view.ts';
import { counted } from '../../../text/words.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { type Checkout, checkoutOf } from './checkout.ts';
import { notebookOf } from './notebook.ts';

type KnownBranch = Pick<Diff, 'from' | 'to' | 'files'>;

const knownOf = stateFor((_: Worktree): { key?: string; branch?: Promise<KnownBranch> } => ({}));

/** The branch scope as of the sidebar's last look, with no new scan. It lacks whatever that snapshot left out. */
export async function knownBranch(worktree: Worktree): Promise<KnownBranch | undefined> {
  const { base, summary, standing } = worktree;
  const { tree: to } = summary;
  if (!to) return undefined;
  const key = JSON.stringify([base, summary, standing]);
  const known = knownOf(worktree);
  if (known.key === key) return known.branch;
  const checkout = checkoutOf(worktree);
  const branch = checkout
    .read('branchStart', { base })
    .then(async (from) => ({ from, to, files: await checkout.read('diffFiles', { from, to }) }));
  Object.assign(known, { key, branch });
  branch.catch(() => delete known.key);
  return branch;
}

export async function markViewed(checkout: Checkout, file: DiffFile, viewed: boolean): Promise<void> {
  const notebook = await notebookOf(checkout);
  const { notes } = notebook;
  const { path, newBlob, newMode } = file;
  // In the unseen scope the entry starts from an earlier mark, which knows the name that the file has on the base.
  const oldPath = notes.marks.find((mark) => mark.path === (file.oldPath ?? path))?.oldPath ?? file.oldPath;
  notes.marks = notes.marks.filter((mark) => mark.path !== path && mark.path !== file.oldPath);
  if (viewed) notes.marks.push({ path, newBlob, newMode, oldPath });
  await notebook.save();
}

/** How far the review of these files has come. */
export async function progressOf(checkout: Checkout, files: DiffFile[]) {
  const { notes } = await notebookOf(checkout);
  const marks = new Map(notes.marks.map((mark) => [mark.path, mark]));
  return {
    begun: files.some(({ path }) => marks.has(path)),
    viewed: files.filter((file) => isViewed(file, marks.get(file.path))).length,
    unsent: notes.comments.filter(({ sent }) => !sent).length,
  };
}

/** Puts the number of files viewed, and of comments not yet sent, in the sidebar. */
export async function showProgress({ worktree }: Checkout): Promise<void> {
  if (!worktree) return;
  const notebook = await notebookOf(checkoutOf(worktree));
  const files = (notebook.notes.marks.length > 0 && (await knownBranch(worktree))?.files) || [];
  const { begun, viewed, unsent } = await progressOf(checkoutOf(worktree), files);
  const set = (key: string, badge: Badge | false) =>
    badge ? worktree.badges.set(key, badge) : worktree.badges.delete(key);
  const tone = viewed === files.length ? 'good' : 'muted';
  set('viewed', begun && { text: `${viewed}/${files.length} viewed`, tone });
  set('comments', unsent > 0 && { text: counted(unsent, 'comment'), tone: 'warning' });
  worktree.project.host.changed();
}
