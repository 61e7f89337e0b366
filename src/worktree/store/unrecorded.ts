// Saved work with no record, as canopy 0.1.0 left it. Whose it is has to be told from the checkpoints themselves.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readCheckpoints } from '../checkpoints/checkpoints.ts';
import { lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { namesIn, textOf } from './links.ts';
import { KEY, plainName, refName, type WorktreeRecord } from './records.ts';
import { inStore } from './store.ts';

/** The longest that the checkout of a new worktree may take. A worktree's key is the time at which that ended. */
const CHECKOUT_MS = 600_000;

/** The keys of the worktrees that the store holds something for, oldest first. */
export async function savedKeys(git: Git): Promise<string[]> {
  const refs = await inStore(git).text(['for-each-ref', '--format=%(refname)', 'refs/checkpoints', 'refs/removed']);
  const keys = refs.split('\n').map((ref) => ref.split('/')[2] ?? '');
  return [...new Set(keys)].filter((key) => KEY.test(key)).sort();
}

/** Git is asked about these, since with reftables they are not files. */
const askIn = (git: Git, directory: string, args: string[]) =>
  git.withVariables({ GIT_DIR: directory }).textOrNull(args);

export const branchIn = async (git: Git, directory: string): Promise<string | null> =>
  refName.safeParse(
    /^refs\/heads\/(.+)$/.exec((await askIn(git, directory, ['symbolic-ref', '-q', 'HEAD'])) ?? '')?.[1],
  ).data ?? null;

async function cluesTo(git: Git, key: string) {
  const { all } = await readCheckpoints(git, key);
  const pane = all.map(({ label }) => /^(?:Before|After) a turn of (.+)$/.exec(label)?.[1]).find(Boolean);
  const parked = namesIn(join(git.directories.common, 'canopy-removed')).find((n) => n.endsWith(`-${key}`));
  return { key, latest: all.at(-1), pane, parked };
}

/** By path, which of these keys each worktree had: the one whose checkpoints name it, or else the nearest in time. */
export async function matchKeys(git: Git, keys: string[], worktrees: { path: string; directory: string }[]) {
  const candidates = await Promise.all(
    worktrees.map(async ({ path, directory }) => ({
      path,
      madeAt: Math.floor(statSync(join(directory, 'commondir')).mtimeMs),
      reflog:
        textOf(join(directory, 'logs/HEAD')) ||
        (await askIn(git, directory, ['rev-list', '--walk-reflogs', 'HEAD', '--'])),
    })),
  );
  candidates.sort((a, b) => b.madeAt - a.madeAt);
  const clues = [];
  for (const key of keys) clues.push(await cluesTo(git, key));
  const matched = new Map<string, string>();
  for (const byName of [true, false]) {
    for (const { key, latest, pane, parked } of clues) {
      if (parked || [...matched.values()].includes(key)) continue;
      const found = candidates.find(({ path, madeAt, reflog }) => {
        const age = Number(key) - madeAt;
        if (matched.has(path) || age < 0 || (reflog && !reflog.includes(latest?.head ?? ''))) return false;
        return byName ? basename(path) === pane : age < CHECKOUT_MS;
      });
      if (found) matched.set(found.path, key);
    }
  }
  return matched;
}

/** A record for work whose worktree has gone, as if that had been removed just now. */
export async function inferRecord(git: Git, key: string, usual: { base: string; branchPrefix: string }) {
  const { common } = git.directories;
  const { latest, pane, parked } = await cluesTo(git, key);
  const name = plainName.safeParse(parked?.slice(0, -key.length - 1) ?? pane).data ?? `recovered-${key}`;
  const wish = (parked && (await branchIn(git, join(common, 'canopy-removed', parked)))) ?? latest?.branch;
  const branch = refName.safeParse(wish ?? usual.branchPrefix + name).data ?? null;
  const kept = await inStore(git).text(['for-each-ref', '--format=%(objectname)', `refs/removed/${key}/[0-9a-f]*`]);
  const heads = [latest?.head, kept.split('\n')[0], `refs/heads/${branch}`, 'HEAD'];
  const commits = heads.flatMap((each) => refName.safeParse(each).data?.concat('^{commit}') ?? []);
  const head = (await lookUp(git, commits)).find(Boolean)?.id ?? null;
  const tree = latest?.tree ?? (await lookUp(git, [`${head}^{tree}`]))[0]?.id;
  if (!tree) return undefined;
  const removal = { at: Date.now(), gitName: name, head, tree };
  const place = { path: join('/', name), common };
  return { name, ...place, branch, base: usual.base, external: false, sandboxed: false, removal } as WorktreeRecord;
}
