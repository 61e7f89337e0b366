import { type Rewound, someOf } from '../../protocol/merging.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { switchFiles } from '../checkout/switch-files.ts';
import { baseCandidates, lookUp } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import { Git } from '../git/runner.ts';
import { mergeBase, pathsBetween } from '../git/trees.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { describe, type OfWorktree, readCheckpoints, type Stored, saveCheckpoint, stamp } from './store.ts';

/** Files that came from the base after the checkpoint. HEAD keeps those commits, so their absence counts as an edit. */
async function takenFromBase(git: Git, { head, tree }: Stored, base: string): Promise<string[]> {
  const tip = (await lookUp(git, baseCandidates(base))).find(Boolean)?.id;
  if (!head || !tip) return [];
  const [then, now] = await Promise.all([mergeBase(git, head, tip), mergeBase(git, 'HEAD', tip)]);
  if (!then || !now || then === now) return [];
  const unlike = new Set(await pathsBetween(git, now, tree));
  return (await pathsBetween(git, then, now)).filter((path) => unlike.has(path)).map(fromRaw);
}

export async function rewind(request: OfWorktree & { id: string; force: boolean; base: string }): Promise<Rewound> {
  const { id, key, base } = request;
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
  const [now, reverted] = await Promise.all([takeSnapshot(git), takenFromBase(git, target, base)]);
  const undo = await switchFiles(git, {
    to: target.tree,
    // These were there at the time, though the tree does not say so.
    spare: [...target.ignored, ...target.skipped.map(([path]) => path)],
    save: (tree) => saveCheckpoint(git, key, { ...now, tree }, `Before the rewind to ${id}`),
  });
  const warning = `Checkpoint ${id} is older than what this worktree has from ${base}. Merging it now would undo the changes of ${base} to ${someOf(reverted)}.`;
  return { ...describe(target, all[index - 1]), undo, warnings: reverted.length > 0 ? [warning] : [] };
}
