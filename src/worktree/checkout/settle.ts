// The end of a change. A file in its folder is deleted only if git holds its content, and nobody can still write to it.

import { existsSync, readdirSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { shellWord, someOf } from '../../text/words.ts';
import { saveCheckpoint } from '../checkpoints/checkpoints.ts';
import { isolated } from '../git/isolation.ts';
import { fromRaw, onDisk } from '../git/raw-path.ts';
import { type Git, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { deleteCopies } from './copies.ts';
import { stageExactBytes } from './exact-bytes.ts';
import type { Journal } from './journal.ts';
import { listed } from './obstacles.ts';
import { DISPLACED, INCOMING } from './swap.ts';
import { isInDirectory, lastingWriters, nameWriters, writersIn } from './writers.ts';

function filesBelow(folder: string, prefix = ''): string[] {
  return readdirSync(onDisk(folder, prefix), { withFileTypes: true, encoding: 'latin1' }).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(folder, `${prefix}${entry.name}/`) : prefix + entry.name,
  );
}

/** Saves a checkpoint of a tree with these files of a layer in it, if any of them differs. Returns what to tell the user. */
async function rescue(
  git: Git,
  journal: Journal,
  layer: string,
  paths: string[],
  keepsAll: boolean,
): Promise<string[]> {
  const { trees, action, head } = journal.entry;
  if (!trees) throw new Error(`${action} takes none`);
  const expected = layer === INCOMING ? trees.to : trees.from;
  const { tree, changed } = await isolated(git, async (scratch) => {
    await scratch.text(['read-tree', expected]);
    const inLayer = scratch.withVariables({ GIT_WORK_TREE: join(git.path, journal.folder, layer) });
    await inLayer.records(['update-index', '-z', '--add', '--replace', '--stdin'], paths, {
      timeoutMs: SLOW_TIMEOUT_MS,
    });
    const writeTree = () => scratch.text(['write-tree', '--missing-ok']);
    const filtered = await writeTree();
    const altered = await stageExactBytes(scratch, journal.folder, layer, paths);
    return { tree: altered.length > 0 ? await writeTree() : filtered, changed: filtered !== expected };
  });
  const saved = keepsAll ? paths : await pathsBetween(git, expected, tree);
  if (saved.length === 0) return [];
  const label = `Saved during ${action}: ${listed(saved)}`;
  const at = layer === INCOMING ? head?.to : head?.from;
  const { id } = await saveCheckpoint(git, trees.key, { tree, head: at }, label);
  const [first = ''] = saved;
  const command = ['git', `--git-dir=${git.directories.store}`, 'show', `${tree.slice(0, 12)}:${fromRaw(first)}`];
  const what = keepsAll
    ? `${action} had moved away ${listed(saved)}`
    : changed
      ? `${listed(saved)} changed during ${action}`
      : `${action} replaced ${listed(saved)}, which git would not write back byte for byte`;
  const whose = action === 'the merge' ? 'the worktree that was being merged' : 'that worktree';
  return [
    `In ${git.path}, ${what}. What was there is in checkpoint ${id} of ${whose}, and this prints ${listed([first])}: ${command.map(shellWord).join(' ')}`,
  ];
}

interface Options {
  isRetry: boolean;
  /** The change has not been made, so the old files that have not gone back are kept even if they are as expected. */
  keepsOld: boolean;
}

/** Returns what the user has to be told. The journal stays for as long as the folder has to be looked at again. */
export async function settle(git: Git, journal: Journal, { isRetry, keepsOld }: Options): Promise<string[]> {
  const { files, action } = journal.entry;
  const folder = join(git.path, journal.folder);
  const layers =
    existsSync(folder) && journal.phase !== 'staging'
      ? readdirSync(folder).filter((name) => !name.startsWith('.'))
      : [];
  const users = layers.length > 0 ? await (isRetry ? writersIn : lastingWriters)(folder) : [];
  // The folder is canopy's own, so whoever is in it is only looking.
  const writers = users.filter((each) => !isInDirectory(each));
  const warnings: string[] = [];
  const kept: string[] = [];
  let cause = '';
  for (const layer of layers) {
    const isClosed = (path: string) => !writers.some((each) => each.path === `${layer}/${path}`);
    const keepsAll = keepsOld && layer === DISPLACED;
    const copies = files.flatMap(([path, before, after]) => {
      const id = layer === INCOMING ? after : before;
      return id && !keepsAll && isClosed(path) ? [[path, { id }] as const] : [];
    });
    await deleteCopies(join(folder, layer), new Map(copies));
    const unlike = filesBelow(join(folder, layer)).filter(isClosed);
    try {
      if (unlike.length > 0) warnings.push(...(await rescue(git, journal, layer, unlike, keepsAll)));
    } catch (error) {
      cause = messageOf(error);
      kept.push(...unlike.map((path) => `${layer}/${path}`));
      continue;
    }
    for (const path of unlike) unlinkSync(onDisk(folder, `${layer}/${path}`));
  }

  if (kept.length > 0 && (!isRetry || writers.length === 0)) {
    warnings.push(
      `Your work may be in ${listed(kept)}, which ${action} moved to ${folder} and could not put in a checkpoint (${cause}).`,
    );
  }
  if (writers.length > 0 && !isRetry) {
    warnings.push(
      `${someOf(nameWriters(writers))} is still writing to what ${action} has replaced: ${listed(writers.map(({ path }) => path))} in ${folder}. Restart it to have it write to the new file.`,
    );
  }
  if (kept.length + writers.length === 0) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  // With no checkpoint to try again for, the folder is the user's to look through.
  if (writers.length === 0 && (kept.length === 0 || !journal.entry.trees || isRetry)) journal.finish();
  return warnings.map(visibleText);
}
