import type { FollowedRange, LineRange } from '../../protocol/diff.ts';
import { lookUp } from '../git/objects.ts';
import type { InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { followLines } from '../review/anchors.ts';
import { scan } from '../snapshot/snapshot.ts';

/** A thread's lines in each commit where they are known, best first. */
export interface ThreadPlaces {
  path: string;
  places: (LineRange & { commit: string })[];
}

/**
 * Follows each thread's lines to a tree, or else to the files as they are now. Null if none of its commits is here.
 * There may be hundreds, so git is asked once for each pair of versions.
 */
export async function placeThreads(request: InWorktree & { threads: ThreadPlaces[]; tree?: string | undefined }) {
  const git = await openToLook(request);
  const tree = request.tree ?? (await scan(git)).tree;
  const names = request.threads.flatMap(({ path, places }) =>
    [tree, ...places.map(({ commit }) => commit)].map((id) => `${id}:${path}`),
  );
  const found = await lookUp(git, names);
  const blobs = new Map(
    names.map((name, index) => [name, found[index]?.type === 'blob' ? found[index].id : undefined]),
  );
  const placed: (FollowedRange | null)[] = [];
  const moves = new Map<string, { index: number; range: LineRange }[]>();
  for (const [index, { path, places }] of request.threads.entries()) {
    const place = places.find(({ commit }) => blobs.get(`${commit}:${path}`));
    const [from, to] = [place?.commit, tree].map((id) => blobs.get(`${id}:${path}`));
    const range = place && { start: place.start, end: place.end };
    placed.push(range ? { ...range, state: to ? 'unchanged' : 'deleted' } : null);
    const pair = `${from} ${to}`;
    if (range && range.start > 0 && to && from !== to) moves.set(pair, [...(moves.get(pair) ?? []), { index, range }]);
  }
  for (const [pair, moved] of moves) {
    const [fromBlob = '', toBlob = ''] = pair.split(' ');
    const followed = await followLines({ ...request, fromBlob, toBlob, ranges: moved.map(({ range }) => range) });
    for (const [at, { index }] of moved.entries()) placed[index] = followed[at] ?? null;
  }
  return placed;
}
