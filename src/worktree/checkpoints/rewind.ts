import { type Rewound, someOf } from '../../protocol/merging.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { switchFiles } from '../checkout/switch-files.ts';
import { Git } from '../git/runner.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { describe, type OfWorktree, readCheckpoints, saveCheckpoint, stamp } from './store.ts';

export async function rewind(request: OfWorktree & { id: string; force: boolean }): Promise<Rewound> {
  const { id, key } = request;
  const git = await Git.open(request);
  const { all } = await readCheckpoints(git, key);
  const index = all.findIndex((each) => each.id === id);
  const target = all[index];
  if (!target) throw new Refusal(`There is no checkpoint "${visibleText(id)}". "canopy checkpoints" lists them.`);

  const beyondReach = target.skipped.filter(([path, then]) => stamp(git.path, path) !== then).map(([path]) => path);
  if (beyondReach.length > 0 && !request.force) {
    throw new Refusal(
      `Checkpoint ${id} cannot bring back ${visibleText(someOf(beyondReach))}: changed since, and too large for a checkpoint or a repository of its own. Use --force to rewind the other files.`,
    );
  }
  const now = await takeSnapshot(git);
  const undo = await switchFiles(git, {
    to: target.tree,
    // These were there at the time, though the tree does not say so.
    spare: [...target.ignored, ...target.skipped.map(([path]) => path)],
    save: (tree) => saveCheckpoint(git, key, { ...now, tree }, `Before the rewind to ${id}`),
  });
  return { ...describe(target, all[index - 1]), undo };
}
