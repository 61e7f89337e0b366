import { Refusal } from '../../store/refusal.ts';
import { parentsOf, toRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { changesBetween } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { removalRecord, setEntries, withIndexCopy } from '../snapshot/private-index.ts';
import { writeWorkingTree } from '../snapshot/tree.ts';
import { isDirectory, listed, obstaclesTo, requireWritable } from './obstacles.ts';

export const CHECKOUT_TIMEOUT_MS = 600_000;

interface Switch<Saved> {
  to: string;
  /** Files, and directories with a final `/`, that stay though `to` lacks them. */
  spare?: string[];
  /** Called before any file changes, with a tree that holds every file that will. */
  save(tree: string): Promise<Saved>;
}

/** Makes a worktree's files those of a tree. HEAD, the index and whatever no snapshot holds stay as they are. */
export function switchFiles<Saved>(worktree: Git, { to, spare = [], save }: Switch<Saved>): Promise<Saved> {
  return withIndexCopy(worktree, async (git) => {
    const writeTree = () => git.text(['write-tree', '--missing-ok']);
    const { tree } = await writeWorkingTree(git);
    const changes = await changesBetween(git, tree, to);
    await requireFilters(
      git,
      changes.map(({ path }) => path),
    );
    requireWritable(git.path, changes);

    const obstacles = obstaclesTo(git.path, changes);
    const folders = obstacles.filter((path) => isDirectory(git.path, path));
    if (folders.length > 0) {
      throw new Refusal(
        `A file has to go where ${listed(folders)} is, and no checkpoint can hold that folder. Move it away first.`,
      );
    }
    // An ignored or oversized file that is about to be overwritten is saved with the rest.
    if (obstacles.length > 0) await git.records(['update-index', '-z', '--add', '--stdin'], obstacles);
    const saved = await save(await writeTree());

    const spared = new Set(spare.map(toRaw));
    const staying = changes.filter(
      ({ path, status }) => status === 'D' && [path, ...parentsOf(path)].some((each) => spared.has(each)),
    );
    await setEntries(
      git,
      staying.map(({ path }) => removalRecord(tree, path)),
    );
    // With two trees, git changes nothing if a file has been edited since it was saved.
    await git.text(['read-tree', '-m', '-u', '--no-recurse-submodules', await writeTree(), to], {
      timeoutMs: CHECKOUT_TIMEOUT_MS,
    });
    return saved;
  });
}
