// A base is its local branch together with that branch's upstream. This finds both, and says which one is the newer.
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { baseCandidates, lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { mergeBase } from '../git/trees.ts';

/** A branch on a remote, and the remote-tracking branch that follows it here. */
export interface Upstream {
  remote: string;
  /** Its full name on the remote, such as `refs/heads/main`. */
  source: string;
  /** Its full name here, such as `refs/remotes/origin/main`. */
  ref: string;
  /** Its short name here, such as `origin/main`. */
  name: string;
}

export interface BaseTips {
  name: string;
  /** The base's commit, or its upstream's if the base is only behind that. */
  tip: string;
  /** The commit that the name itself stands for. */
  local?: string;
  upstream?: Upstream;
  /** The upstream's commit, if the base and its upstream each have commits that the other lacks. */
  diverged?: string;
}

const TRACKING = 'refs/remotes/';

/** Each remote's fetch refspecs. */
const refspecs = (git: Git) =>
  git.config.flatMap(({ key, value }) => {
    const remote = /^remote\.(.*)\.fetch$/s.exec(key)?.[1];
    const [, from, to] = /^\+?(refs\/[^:]+):(refs\/remotes\/.+)$/.exec(value) ?? [];
    return remote && from && to ? { remote, from, to } : [];
  });

/** Takes a ref from one side of a refspec to the other. */
function translate(ref: string, from: string, to: string): string | undefined {
  const [before = '', after] = from.split('*');
  if (after === undefined) return ref === from ? to : undefined;
  if (!ref.startsWith(before) || !ref.endsWith(after)) return undefined;
  return to.replace('*', () => ref.slice(before.length, ref.length - after.length));
}

/** The remote-tracking branch of a remote's branch, if the remote's refspecs give it one. */
export function tracking(git: Git, remote: string, source: string): Upstream | undefined {
  const [ref] = refspecs(git).flatMap(
    (spec) => (spec.remote === remote && translate(source, spec.from, spec.to)) || [],
  );
  return ref === undefined ? undefined : { remote, source, ref, name: ref.slice(TRACKING.length) };
}

/** The upstream of a local branch. One that is itself a local branch does not count. */
function upstreamOf(git: Git, branch: string): Upstream | undefined {
  const [remote, source] = ['remote', 'merge'].map((name) => git.setting(`branch.${branch}.${name}`));
  return remote && source ? tracking(git, remote, source) : undefined;
}

/** The remote-tracking branches that a push of this branch may move: its namesake on each remote, and its upstream. */
export function trackingBranches(git: Git, branch: string): Upstream[] {
  const remotes = new Set(refspecs(git).map(({ remote }) => remote));
  const namesakes = [...remotes].map((remote) => tracking(git, remote, `refs/heads/${branch}`));
  return [...namesakes, upstreamOf(git, branch)].filter((found) => found !== undefined);
}

/** What has to be fetched to know a base: its upstream, or itself if it is a remote-tracking branch. */
export function followedBy(git: Git, base: string): Upstream | undefined {
  const ref = TRACKING + base;
  const itself = refspecs(git).flatMap(({ remote, from, to }) => {
    const source = translate(ref, to, from);
    return source ? { remote, source, ref, name: base } : [];
  });
  return upstreamOf(git, base) ?? itself[0];
}

export const hasRemote = (git: Git): boolean => git.config.some(({ key }) => /^remote\..*\.url$/s.test(key));

/** Returns undefined if the name stands for no commit. */
export async function findTips(git: Git, name: string): Promise<BaseTips | undefined> {
  const upstream = upstreamOf(git, name);
  const [branch, revision, remote] = await lookUp(git, [...baseCandidates(name), ...(upstream ? [upstream.ref] : [])]);
  const local = (branch ?? revision)?.id;
  if (!local) return undefined;
  if (!branch || !remote) return { name, tip: local, local };
  const shared = await mergeBase(git, local, remote.id);
  if (shared === local) return { name, tip: remote.id, local, upstream };
  return { name, tip: local, local, upstream, diverged: shared === remote.id ? undefined : remote.id };
}

export async function requireTips(git: Git, name: string): Promise<BaseTips> {
  const tips = await findTips(git, name);
  if (tips) return tips;
  throw new UserError(`The base "${visibleText(name)}" is not a branch, tag or commit here; it may have been deleted.`);
}

/** Revisions that leave out whatever the base or its upstream holds. */
export const outside = ({ tip, diverged }: Pick<BaseTips, 'tip' | 'diverged'>): string[] =>
  diverged ? [`^${tip}`, `^${diverged}`] : [`^${tip}`];

/** The name by which git knows `tip`. */
export const nameOfTip = ({ name, tip, local, upstream }: BaseTips): string =>
  upstream && tip !== local ? upstream.name : name;
