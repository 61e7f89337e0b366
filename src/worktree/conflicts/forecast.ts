import type { Conflict, Forecast } from '../../protocol/merging.ts';
import { messageOf, Refusal } from '../../store/refusal.ts';
import { baseCandidates, lookUp } from '../git/objects.ts';
import { parentsOf, toRaw } from '../git/raw-path.ts';
import { Git, type InProject } from '../git/runner.ts';
import { mergeBase, pathsBetween, wrapTree } from '../git/trees.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { hasLanded } from '../merge/landed.ts';
import { mergeTrees, requireMergeTree } from '../merge/merge-tree.ts';
import { workingTree } from '../snapshot/tree.ts';

interface Candidate {
  name: string;
  path: string;
  base: string;
  /** Its files, if they are known. */
  tree: string | null;
}

interface Side {
  commit: string;
  /** Raw paths that it has changed and the base does not have yet. */
  touched: Set<string>;
  withBase: { tree: string; conflicts: string[] } | null;
}

/** By project, what the last forecast worked out, keyed by object ids. What a forecast does not use is forgotten. */
const remembered = new Map<string, Map<string, unknown>>();

function overlap(a: Set<string>, b: Set<string>): boolean {
  const isUnder = (path: string, files: Set<string>) =>
    parentsOf(path).some((parent) => files.has(parent.slice(0, -1)));
  return [...a].some((path) => b.has(path) || isUnder(path, b)) || [...b].some((path) => isUnder(path, a));
}

async function examine(git: Git, tree: string, head: string, base: string): Promise<Side> {
  const [commit, fork] = await Promise.all([wrapTree(git, tree, head), mergeBase(git, head, base)]);
  if (!fork) throw new Refusal('It shares no history with its base.');
  const [ours, theirs] = await Promise.all([pathsBetween(git, fork, tree), pathsBetween(git, fork, base)]);
  const touched = new Set(ours);
  if (!overlap(touched, new Set(theirs))) return { commit, touched, withBase: null };
  if (await hasLanded(git, commit, base)) return { commit, touched: new Set(), withBase: null };
  return { commit, touched, withBase: await mergeTrees(git, commit, base) };
}

/** Only the pairs that touch the same paths are tried. */
export async function forecast(request: InProject & { worktrees: Candidate[] }): Promise<Forecast> {
  const { root, worktrees } = request;
  const git = await Git.open({ ...request, path: root });
  const [listed, bases] = await Promise.all([
    allWorktrees(git),
    lookUp(
      git,
      worktrees.flatMap(({ base }) => baseCandidates(base)),
    ),
    requireMergeTree(git, 'The conflict forecast'),
  ]);
  const earlier = remembered.get(root);
  const known = new Map<string, unknown>();
  remembered.set(root, known);
  async function once<Value>(key: string, workOut: () => Promise<Value>): Promise<Value> {
    const value = ((known.get(key) ?? earlier?.get(key)) as Value | undefined) ?? (await workOut());
    known.set(key, value);
    return value;
  }

  const conflicts: Conflict[] = [];
  const unknown: Forecast['unknown'] = [];
  const sides: (Side & { name: string })[] = [];
  for (const [index, { name, path, base, tree: seen }] of worktrees.entries()) {
    try {
      const head = listed.find((each) => each.path === path && !each.missing)?.head;
      const tip = (bases[2 * index] ?? bases[2 * index + 1])?.id;
      if (!head || !tip) throw new Refusal(head ? `Its base ${base} is gone.` : 'Its folder is gone.');
      const tree = seen ?? (await workingTree(await Git.open({ ...request, path }))).tree;
      const side = await once(`${tree} ${head} ${tip}`, () => examine(git, tree, head, tip));
      sides.push({ ...side, name });
      const { withBase } = side;
      if (withBase?.conflicts.length)
        conflicts.push({ a: name, b: base, withBase: true, files: withBase.conflicts, tree: withBase.tree });
    } catch (error) {
      unknown.push({ name, why: messageOf(error) });
    }
  }

  for (const [index, a] of sides.entries()) {
    for (const b of sides.slice(index + 1).filter(({ touched }) => overlap(a.touched, touched))) {
      try {
        const merged = await once(`${a.commit} ${b.commit}`, () => mergeTrees(git, a.commit, b.commit));
        // One of them may hold newer commits of the base. What only those conflict with is reported against the base.
        const ofBase = [a, b].flatMap(({ withBase }) => withBase?.conflicts ?? []);
        const isShared = (file: string) => a.touched.has(toRaw(file)) && b.touched.has(toRaw(file));
        const files = merged.conflicts.filter((file) => isShared(file) || !ofBase.includes(file));
        if (files.length > 0) conflicts.push({ a: a.name, b: b.name, withBase: false, files, tree: merged.tree });
      } catch (error) {
        // The stand-in commits may have been pruned.
        remembered.delete(root);
        unknown.push({ name: `${a.name} against ${b.name}`, why: messageOf(error) });
      }
    }
  }
  return { conflicts, unknown };
}
