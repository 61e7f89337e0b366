// `git push --force-with-lease` goes by the remote-tracking branch. So what canopy fetches unasked waits under
// refs/prefetch/, as it does for `git maintenance`, and the remote-tracking branch stays where the user last saw it.
import { lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';

type Found = { id: string } | null | undefined;

/** Where a remote's branch is, as far as this repository knows. */
export interface RemoteTips {
  /** The commit of the remote-tracking branch. */
  tracked: string | undefined;
  /** The commit of a fetch that is more recent than the remote-tracking branch. */
  prefetched: string | undefined;
  /** Whether there has ever been a prefetch, whose reflog is then part of the branch's past. */
  wasPrefetched: boolean;
}

const beside = (tracking: string, name: string) =>
  `${tracking.replace(/^refs\/remotes\//, 'refs/prefetch/canopy/')}/${name}`;

/** The ref with the last commit that canopy fetched for a remote-tracking branch. */
export const prefetchRef = (tracking: string): string => beside(tracking, 'fetched');

/** The refs to look up for `remoteTipsFrom`. The last says where the remote-tracking branch was at that fetch. */
export const refsOfRemote = (tracking: string) =>
  [tracking, prefetchRef(tracking), beside(tracking, 'tracked')] as const;

export function remoteTipsFrom([tracked, fetched, trackedThen]: Found[]): RemoteTips {
  // A fetch or a push that has moved the remote-tracking branch since knows better.
  const isNews = tracked?.id === trackedThen?.id && tracked?.id !== fetched?.id;
  return { tracked: tracked?.id, prefetched: isNews ? fetched?.id : undefined, wasPrefetched: !!fetched };
}

export const remoteTips = async (git: Git, tracking: string): Promise<RemoteTips> =>
  remoteTipsFrom(await lookUp(git, [...refsOfRemote(tracking)]));

/**
 * Notes that a remote's branch is at `commit`, and moves its remote-tracking branch there if that `mayMove`. `before`
 * is what was known when the fetch began.
 */
export async function recordFetch(git: Git, ref: string, before: RemoteTips, commit: string, mayMove: boolean) {
  const { tracked, prefetched, wasPrefetched } = before;
  const moves = mayMove && commit !== tracked;
  if (!moves && commit === (prefetched ?? tracked)) return;
  const [, fetched, trackedThen] = refsOfRemote(ref);
  const after = moves ? commit : tracked;
  const steps = [moves ? `update ${ref} ${commit} ${tracked ?? ''}` : `verify ${ref} ${tracked ?? ''}`];
  if (wasPrefetched || !moves)
    steps.push(`update ${fetched} ${commit}`, after ? `update ${trackedThen} ${after}` : `delete ${trackedThen}`);
  await git.lines(['update-ref', '--create-reflog', '-m', 'canopy: fetch', '--stdin'], steps).catch(async (error) => {
    // A fetch or a push that got in between knows at least as much.
    const now = await remoteTips(git, ref);
    if (now.tracked === tracked && now.prefetched === prefetched) throw error;
  });
}
