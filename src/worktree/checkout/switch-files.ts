// Taking a checkout from one tree to another, with HEAD and the index if they move too.
import { UserError } from '../../store/errors.ts';
import { saveCheckpoint } from '../checkpoints/checkpoints.ts';
import { isolated } from '../git/isolation.ts';
import { SUBMODULE } from '../git/objects.ts';
import { parentsOf, toRaw } from '../git/raw-path.ts';
import { type Git, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { type Change, changesBetween, pathsBetween } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { indexRecord, isOnlyStaged, setEntries, withIndexCopy, writeStaged } from '../snapshot/private-index.ts';
import { publish } from '../store/publish.ts';
import { changeFiles, type FileChange } from './change-files.ts';
import { headRef } from './head-move.ts';
import { isAlias, isDirectory, listed, obstaclesTo, requireWritable } from './obstacles.ts';
import { leftOutPaths } from './sparse.ts';

interface Move {
  branch: string | null;
  from: string;
  to: string;
  /** For the reflog. */
  reason: string;
  /** Whether what is staged in other files stays so. Otherwise the index follows the new commit. */
  keepsStaged?: boolean;
}

export interface Switch {
  /** Completes "saved during …". */
  action: string;
  /** The worktree whose checkpoints take a file that is saved meanwhile. */
  key: string;
  /** The tree that the files are believed to be, and the one that they become. */
  from: string;
  to: string;
  /** Files, and directories with a final `/`, that stay though `to` lacks them. */
  spare?: string[];
  privateFiles?: FileChange['privateFiles'];
  head?: Move | undefined;
}

/** The tree of a checkout's files, with the ignored and oversized ones that would be overwritten on the way to `to`. */
export async function withObstacles(git: Git, tree: string, to: string): Promise<string> {
  const obstacles = obstaclesTo(git.path, await changesBetween(git, tree, to));
  if (obstacles.length === 0) return tree;
  const [folders, aliases] = [isDirectory, isAlias].map((test) => obstacles.filter((path) => test(git.path, path)));
  if (folders?.length) {
    throw new UserError(
      `A file has to go where ${listed(folders)} is, and no checkpoint can hold that folder. Move it away first.`,
    );
  }
  if (aliases?.length) {
    throw new UserError(
      `This disk cannot tell ${listed(aliases)} from a file that is there already. Rename one of the two.`,
    );
  }
  return isolated(git, async (scratch) => {
    await scratch.text(['read-tree', tree]);
    await scratch.records(['update-index', '-z', '--add', '--stdin'], obstacles, { timeoutMs: SLOW_TIMEOUT_MS });
    return scratch.text(['write-tree', '--missing-ok']);
  });
}

/** Returns what the user has to be told. Whatever neither tree holds stays as it is. */
export async function switchFiles(git: Git, order: Switch): Promise<string[]> {
  const { action, key, from, to, head } = order;
  const spared = new Set(order.spare?.map(toRaw));
  const isSpared = ({ path, status }: Change) =>
    status === 'D' && [path, ...parentsOf(path)].some((each) => spared.has(each));
  const [all, leftOut] = await Promise.all([
    changesBetween(git, from, to),
    head ? leftOutPaths(git, head.to, to) : new Set<string>(),
  ]);
  const changes = all.filter((change) => !leftOut.has(change.path) && !isSpared(change));
  await requireFilters(
    git,
    changes.map(({ path }) => path),
  );
  requireWritable(git.path, changes);

  const blob = (mode: string, id: string) => (mode === SUBMODULE || !/[^0]/.test(id) ? null : id);
  const files = changes
    .map(({ path, oldMode, oldId, newMode, newId }): FileChange['files'][number] => [
      path,
      blob(oldMode, oldId),
      blob(newMode, newId),
    ])
    .filter(([, before, after]) => before ?? after);
  const change: FileChange = {
    action,
    files,
    privateFiles: order.privateFiles,
    submodules: changes.flatMap(({ path, oldMode, newMode }) =>
      (oldMode === SUBMODULE) === (newMode === SUBMODULE) ? [] : [[path, newMode === SUBMODULE]],
    ),
    trees: { from, to, key },
    stage: (folder) =>
      writeFiles(
        git,
        to,
        files.flatMap(([path, , after]) => (after ? path : [])),
        folder,
      ),
  };
  if (!head) return changeFiles(git, change);
  return publish(git, [head.to], () =>
    changeFiles(git, {
      ...change,
      head: { ref: headRef(head.branch), from: head.from, to: head.to, reason: head.reason },
      nextIndex: (use) => nextIndex(git, order, head, leftOut, use),
    }),
  );
}

/** Writes these raw paths of a tree below a folder of the checkout, as git would check them out. */
export function writeFiles(git: Git, tree: string, paths: string[], folder: string): Promise<void> {
  return isolated(git, async (scratch) => {
    if (paths.length === 0) return;
    await scratch.text(['read-tree', tree]);
    await scratch.records(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], paths, {
      timeoutMs: SLOW_TIMEOUT_MS,
    });
  });
}

function nextIndex(git: Git, order: Switch, head: Move, leftOut: Set<string>, use: (file: string) => Promise<void>) {
  return withIndexCopy(git, async (copy, file) => {
    if (head.keepsStaged) await copy.text(['read-tree', '-m', '-i', head.from, head.to]);
    const changed = head.keepsStaged
      ? await pathsBetween(git, head.from, head.to)
      : await resetIndex(git, copy, order, head);
    const absent = changed.filter((path) => leftOut.has(path));
    if (absent.length > 0) await copy.records(['update-index', '--skip-worktree', '-z', '--stdin'], absent);
    // Otherwise every later scan would read the new files again.
    await copy.textOrNull(['update-index', '-q', '--ignore-submodules', '--refresh'], { timeoutMs: SLOW_TIMEOUT_MS });
    await use(file);
  });
}

/**
 * Makes a private index that of the new commit, and returns the paths that changed. A file that is staged just as it is
 * to be stays staged, since only that keeps an ignored or large file in the worktree's snapshots.
 */
async function resetIndex(git: Git, copy: Git, { key, from, to }: Switch, head: Move): Promise<string[]> {
  const { tree } = await writeStaged(copy);
  if (await isOnlyStaged(git, tree, head.from, from)) await saveCheckpoint(git, key, { tree }, 'As staged');
  const [changes, staged, unlikeFiles] = await Promise.all([
    changesBetween(git, tree, head.to),
    pathsBetween(git, head.from, tree).then((paths) => new Set(paths)),
    pathsBetween(git, tree, to).then((paths) => new Set(paths)),
  ]);
  const reset = changes.filter(({ path }) => !staged.has(path) || unlikeFiles.has(path));
  await setEntries(
    copy,
    reset.map(({ path, newMode, newId }) => indexRecord(newMode, newId, path)),
  );
  return reset.map(({ path }) => path);
}
