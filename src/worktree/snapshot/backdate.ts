import type { Snapshot } from '../../protocol/git-facts.ts';
import { isolated } from '../git/isolation.ts';
import { parentsOf } from '../git/raw-path.ts';
import type { InWorktree } from '../git/runner.ts';
import { changesBetween } from '../git/trees.ts';
import { openToSave } from '../open.ts';
import { hold } from '../store/keep.ts';
import { inspect } from './caps.ts';
import { indexRecord, setEntries } from './private-index.ts';

/** A file's time comes from a clock that ticks only every few milliseconds. */
const TICK_MS = 20;

/** A file that has gone shows its time on the nearest folder that is left. */
function changedSince(worktree: string, path: string, since: number): boolean {
  for (const each of [path, ...parentsOf(path).reverse(), '']) {
    const found = inspect(worktree, each);
    if (typeof found !== 'string') return found.ctimeMs >= since - TICK_MS;
  }
  return false;
}

/**
 * Corrects a snapshot that git finished only after the moment `since` that it was meant to show. Each file that has
 * changed since then is taken from the `earlier` snapshot, or from HEAD if that has moved.
 */
export async function backdateSnapshot(
  request: InWorktree & { late: Snapshot; earlier: Snapshot | undefined; since: number },
): Promise<Snapshot> {
  const { late, earlier, since, path } = request;
  const known = earlier?.head === late.head ? earlier?.tree : late.head;
  if (!known) return late;
  const git = await openToSave(request);
  const edits = (await changesBetween(git, known, late.tree)).filter((edit) => changedSince(path, edit.path, since));
  if (edits.length === 0) return late;
  const tree = await isolated(git, async (scratch) => {
    await scratch.text(['read-tree', late.tree]);
    await setEntries(
      scratch,
      edits.map((edit) => indexRecord(edit.oldMode, edit.oldId, edit.path)),
    );
    return scratch.text(['write-tree', '--missing-ok']);
  });
  await hold(git, [tree]);
  return { ...late, tree };
}
