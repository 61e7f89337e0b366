// A worktree's submodules are repositories of its own. A branch must not come to point at a commit that only they hold.
import { join } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { lfsFolder } from '../git/isolation.ts';
import { emptyTree, lookUp, SUBMODULE } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import { Git, type InWorktree, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { keepCommit, withUsersCopies } from '../git/submodules.ts';
import { type Change, changesBetween } from '../git/trees.ts';
import { listObjects, shareLfsFiles } from '../store/lfs.ts';

async function copyCommit(from: Git, to: Git, commit: string): Promise<void> {
  const objects = join(to.directories.common, 'objects');
  const both = to.withObjects(objects, [join(from.directories.common, 'objects')]);
  const wanted = await listObjects(both, [commit], '--not', '--all');
  if (wanted.length > 0) {
    await shareLfsFiles(both, lfsFolder(from), lfsFolder(to), async () => wanted);
    await both.lines(['pack-objects', '--quiet', join(objects, 'pack/pack')], wanted, { timeoutMs: SLOW_TIMEOUT_MS });
  }
  for (const git of [to, from]) await keepCommit(git, commit);
}

/** Copies the commits that these changes point at to the user's submodules, or refuses. Returns those on no remote. */
export async function handOver(
  where: InWorktree,
  usersPath: string | undefined,
  changes: Change[],
  prefix = '',
): Promise<string[]> {
  const links = changes.filter(({ newMode }) => newMode === SUBMODULE);
  if (links.length === 0) return [];
  const open = (path: string) => Git.open({ ...where, path });
  const users = usersPath === undefined ? undefined : await open(usersPath);
  const unpushed: string[] = [];
  for (const { path, source } of await withUsersCopies(await open(where.path), users)) {
    const link = links.find((change) => change.path === toRaw(path));
    if (!link) continue;
    const git = await open(join(where.path, path));
    const [before, after] = await lookUp(git, [link.oldId, link.newId]);
    if (!after) continue;
    const isPushed = (await git.text(['rev-list', '-1', after.id, '--not', '--remotes'])) === '';
    const isTagged = async () => (await git.text(['rev-list', '-1', after.id, '--not', '--tags'])) === '';
    if (source === undefined && !isPushed && !(await isTagged())) {
      throw new UserError(
        `Nothing was merged: only this worktree has the commit ${after.id.slice(0, 12)} of the submodule ${visibleText(prefix + path)}, and your checkout has no copy of that submodule to take it. Push that commit first.`,
      );
    }
    const inner = await changesBetween(git, before?.id ?? (await emptyTree(git)), after.id);
    unpushed.push(...(await handOver({ ...where, path: git.path }, source, inner, `${prefix}${path}/`)));
    if (source !== undefined) await copyCommit(git, await open(source), after.id);
    if (!isPushed) unpushed.push(prefix + path);
  }
  return unpushed;
}
