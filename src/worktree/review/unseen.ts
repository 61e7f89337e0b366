import type { ViewedVersion } from '../../protocol/diff.ts';
import { isolated } from '../git/isolation.ts';
import { lookUp, objectId, SUBMODULE } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import type { InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { indexRecord, removalRecord, setEntries } from '../snapshot/private-index.ts';

interface Request extends InWorktree {
  from: string;
  viewed: Record<string, ViewedVersion>;
}

/** The `from` of the unseen scope: the branch scope's, with each viewed file as it was when viewed. */
export async function unseenTree(request: Request): Promise<string> {
  const git = await openToLook(request);
  const from = objectId(request.from);
  const marks = Object.entries(request.viewed);
  const ids = marks.map(([, { newBlob }]) => objectId(newBlob ?? from));
  const found = await lookUp(git, ids);
  // A mark whose blob is gone no longer counts, so the whole change shows again.
  const usable = marks.filter(([, { newMode }], index) => found[index] || newMode === SUBMODULE);
  const removals = usable.map(([path, { oldPath }]) => removalRecord(from, toRaw(oldPath ?? path)));
  const additions = usable.flatMap(([path, { newBlob, newMode }]) =>
    newBlob && newMode ? indexRecord(newMode, newBlob, toRaw(path)) : [],
  );
  return isolated(git, async (scratch) => {
    await scratch.text(['read-tree', from]);
    await setEntries(scratch, [...removals, ...additions]);
    return scratch.text(['write-tree', '--missing-ok']);
  });
}
