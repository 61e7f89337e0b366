import type { Checkpoint } from '../../protocol/merging.ts';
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
  request: OfWorktree & { label: string; files: Files },
): Promise<Checkpoint | null> {
  const git = await openToSave(request);
  const { all } = await readCheckpoints(git, request.key);
  const { tree, head = all.at(-1)?.head } = request.files;
  if (all.at(-1)?.tree === tree && all.at(-1)?.head === head) return null;
  return saveCheckpoint(git, request.key, request.files, request.label, { fromTurn: true });
}

export async function listCheckpoints(request: InProject & { key: string }): Promise<Checkpoint[]> {
  const { all } = await readCheckpoints(await openToLook({ ...request, path: request.root }), request.key);
  return all.map((each, index) => describe(each, all[index - 1]));
}
