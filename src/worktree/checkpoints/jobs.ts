import type { Checkpoint } from '../../protocol/merging.ts';
import { countLines } from '../diff/line-counts.ts';
import type { InProject } from '../git/runner.ts';
import { openToLook, openToSave } from '../open.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { describe, type Files, type OfWorktree, readCheckpoints, saveCheckpoint } from './checkpoints.ts';

export async function takeCheckpoint(request: OfWorktree & { label: string }): Promise<Checkpoint> {
  const git = await openToSave(request);
  return saveCheckpoint(git, request.key, await takeSnapshot(git), request.label);
}

/** Null if the latest checkpoint has these files and this commit already. */
export async function checkpointTurn(
  request: OfWorktree & { label: string; files: Files; prompt?: string | undefined },
): Promise<Checkpoint | null> {
  const git = await openToSave(request);
  const { all } = await readCheckpoints(git, request.key);
  const { tree, head = all.at(-1)?.head } = request.files;
  if (all.at(-1)?.tree === tree && all.at(-1)?.head === head) return null;
  return saveCheckpoint(git, request.key, request.files, request.label, { fromTurn: true, prompt: request.prompt });
}

export async function listCheckpoints(request: InProject & { key: string }): Promise<Checkpoint[]> {
  const git = await openToLook({ ...request, path: request.root });
  const { all } = await readCheckpoints(git, request.key);
  const checkpoints = all.map((each, index) => describe(each, all[index - 1]));
  const changes = checkpoints.map(({ from, tree }) => ({ from, to: tree }));
  // The list is the way to saved work, so it is given even if a file's content cannot be read.
  const counts = await countLines(git, changes).catch(() => []);
  return checkpoints.map((checkpoint, index) => ({ ...checkpoint, ...counts[index] }));
}
