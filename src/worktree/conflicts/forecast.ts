import type { Forecast } from '../../protocol/merging.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import type { Git, InProject } from '../git/runner.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { baseAt } from '../merge/base.ts';
import { requireMergeTree } from '../merge/merge-tree.ts';
import { openToLook } from '../open.ts';
import { findTips } from '../remote/upstream.ts';
import { workingTree } from '../snapshot/tree.ts';
import { type Outcome, runPatiently } from './patience.ts';
import { mayConflict, rehearse, rehearsePair } from './rehearsal.ts';

interface Candidate {
  name: string;
  path: string;
  base: string;
  /** Its files, if they are known. */
  tree: string | null;
  /** Attempts at one task are not compared with each other, since only one of them is to be merged. */
  attemptGroup?: string | undefined;
}

export interface ForecastRound extends Forecast {
  /** The worktrees for which git is still at work. A later forecast may know more about them. */
  overdue: string[];
}

/** The settings that can change the result of a merge. */
const MERGE_SETTING = /^(merge\.|diff\.(rename|algorithm)|core\.attributesfile)/;

/**
 * By project, what the last forecast worked out or is still working out, keyed by object ids. What a forecast does not
 * use is forgotten.
 */
const remembered = new Map<string, { settings: string; results: Map<string, Promise<unknown>> }>();

/**
 * Returns a function that works each thing out once. Only a background forecast builds on the last one: for a user who
 * asks, objects may have been pruned or attributes edited since.
 */
function memoizer({ root, background }: InProject, git: Git) {
  const settings = JSON.stringify(git.config.filter(({ key }) => MERGE_SETTING.test(key)));
  const last = remembered.get(root);
  const earlier = background && last?.settings === settings ? last.results : undefined;
  const results = new Map<string, Promise<unknown>>();
  remembered.set(root, { settings, results });
  return <Value>(key: string[], workOut: () => Promise<Value>): Promise<Value> => {
    const id = key.join('\0');
    const result = (earlier?.get(id) as Promise<Value> | undefined) ?? workOut();
    results.set(id, result);
    result.catch(() => results.delete(id));
    return result;
  };
}

/** Says which worktrees would conflict with their base, and which with each other once one of them has been merged. */
export async function forecast(
  request: InProject & { worktrees: Candidate[]; isRetry?: boolean },
): Promise<ForecastRound> {
  const { root, worktrees } = request;
  const git = await openToLook({ ...request, path: root });
  const [listed, bases] = await Promise.all([
    allWorktrees(git),
    Promise.all([...new Set(worktrees.map(({ base }) => base))].map((base) => findTips(git, base))),
    requireMergeTree(git, 'The conflict forecast'),
  ]);
  const once = memoizer(request, git);
  const round: ForecastRound = { conflicts: [], unknown: [], overdue: [] };
  function resultOf<Value>(outcome: Outcome<Value> | undefined, names: string[]): Value | undefined {
    if (outcome?.status === 'fulfilled') return outcome.value;
    const failed = outcome?.status === 'rejected';
    const why = failed ? messageOf(outcome.reason) : 'Git is not answering there. Check the disk and any git filters.';
    round.unknown.push({ name: names.join(' against '), why });
    if (!failed) round.overdue.push(...names);
    return undefined;
  }

  const rehearsals = await runPatiently(
    worktrees.map(({ name, path, base, attemptGroup, tree: seen }) => async () => {
      const { head, branch = null } = listed.find((each) => each.path === path && !each.missing) ?? {};
      const tips = bases.find((each) => each?.name === base);
      if (!head || !tips) throw new UserError(head ? `Its base ${base} is gone.` : 'Its folder is gone.');
      let opened: Promise<Git> | undefined;
      const open = () => {
        opened ??= openToLook({ ...request, path });
        return opened;
      };
      const tree = seen ?? (await workingTree(await open())).tree;
      const commits = [head, tips.tip, tips.diverged ?? ''];
      const key = [path, tree, ...commits];
      const start = () => once([path, ...commits], () => baseAt(git, tips, head, branch));
      const side = await once(key, async () => rehearse(git, open, { tree, head, base: await start() }));
      return { name, base, attemptGroup, key, open, side };
    }),
  );
  const known = worktrees.flatMap(({ name }, index) => resultOf(rehearsals[index], [name]) ?? []);
  for (const { name, base, side } of known) {
    if (!side.withBase) continue;
    round.conflicts.push({
      a: name,
      b: base,
      withBase: true,
      files: side.withBase.conflicts,
      tree: side.withBase.tree,
    });
  }

  const pairs = known.flatMap((a, index) =>
    known
      .slice(index + 1)
      .filter((b) => !a.attemptGroup || a.attemptGroup !== b.attemptGroup)
      .flatMap((b) => (mayConflict(a.side, b.side) ? { a, b } : [])),
  );
  const attempts = await runPatiently(
    pairs.map(
      ({ a, b }) =>
        () =>
          once([...a.key, ...b.key], () => rehearsePair([a.side, a.open], [b.side, b.open])),
    ),
    known.length > 2,
  );
  for (const [index, { a, b }] of pairs.entries()) {
    const met = resultOf(attempts[index], [a.name, b.name]);
    if (met) round.conflicts.push({ a: a.name, b: b.name, withBase: false, files: met.conflicts, tree: met.tree });
  }
  // The stand-in commits of an earlier forecast may have been pruned, so they are made again.
  if (request.background && !request.isRetry && attempts.some(({ status }) => status === 'rejected')) {
    remembered.delete(root);
    return forecast({ ...request, isRetry: true });
  }
  return round;
}
