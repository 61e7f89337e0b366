// Asking a remote, with nobody there to answer a prompt. Git runs in an isolated directory, so only objects reach the
// repository: it writes no tags, FETCH_HEAD or other refs there, and starts no gc.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fetched } from '../../protocol/merging.ts';
import { Cancelled, messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { connected, FETCH } from '../git/fetch.ts';
import { isolated } from '../git/isolation.ts';
import { currentBranch, refTip } from '../git/objects.ts';
import { Git, GitFailure, type InProject, TimedOut } from '../git/runner.ts';
import { awaitsForcedPush, guardLeases, isUsersOwn } from './rewritable.ts';
import { followedBy, hasRemote, type Upstream } from './upstream.ts';

/** A large fetch may take any time, as long as git keeps reporting progress. */
const SILENCE_MS = 20_000;
const FETCHED = 'refs/fetched';
/** Git has no terminal here. These keep it, ssh and credential managers from opening a window instead. */
const NO_PROMPTS = {
  GIT_ASKPASS: '',
  SSH_ASKPASS: 'false',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};
const NEEDS_LOGIN = /could not read (Username|Password)|Authentication failed|Permission denied|Host key verification/;

/** Git's own reason, without its progress, and what to do about it. */
function explain(error: unknown, remote: string): unknown {
  if (error instanceof TimedOut)
    return new UserError(`${remote} did not answer for ${SILENCE_MS / 1000} s. Check the network, and try again.`);
  if (!(error instanceof GitFailure)) return error;
  const lines = error.message.replace(/^.*? failed: /, '').split('\n');
  const reason = (lines.find((line) => !/objects: |deltas: |^remote: Total|^warning: /i.test(line)) ?? lines[0] ?? '')
    .replace(/^(fatal|error): /, '')
    .replace(/(\^M|[.\s])+$/, '');
  const remedy = NEEDS_LOGIN.test(error.message)
    ? `canopy never prompts for a fetch: run "git fetch ${remote}", or set up a credential helper or ssh-agent.`
    : reason.includes('find remote ref')
      ? 'The branch may have been deleted there.'
      : 'Check the network and "git remote -v".';
  return new UserError(`${reason}. ${remedy}`);
}

function online<T>(git: Git, remote: string, use: (git: Git, directory: string) => Promise<T>): Promise<T> {
  return isolated(git.withObjects(join(git.directories.common, 'objects'), []), (inside, directory) => {
    const quiet = connected(inside, directory).withVariables(NO_PROMPTS).withSetting('credential.interactive', 'false');
    return use(quiet.withSetting('fetch.writeCommitGraph', 'false'), directory);
  }).catch((error) => Promise.reject(explain(error, visibleText(remote))));
}

/** Fetches one ref of a remote, given by name or URL, and returns its commit. `known` is its last commit, if any. */
export async function fetchCommit(git: Git, remote: string, source: string, known?: string | null): Promise<string> {
  if ((await git.textOrNull(['check-ref-format', source])) === null || !source.startsWith('refs/'))
    throw new UserError(`"${visibleText(source)}" is not the full name of a ref.`);
  // The remote sends only what these lack.
  const haves = await git.lines(['for-each-ref', '--format=%(objectname)', 'refs/heads', 'refs/remotes/*/HEAD']);
  return online(git, remote, async (inside, directory) => {
    const refs = [...new Set(known ? [known, ...haves] : haves)].map((id) => `${id} refs/heads/${id}\n`);
    writeFileSync(join(directory, 'packed-refs'), refs.join(''));
    const fetch = [...FETCH.filter((option) => option !== '--quiet'), '--progress', '--no-prune', '--refmap='];
    await inside.text([...fetch, '--', remote, `+${source}:${FETCHED}`], { silenceMs: SILENCE_MS });
    return inside.text(['rev-parse', '--verify', `${FETCHED}^{commit}`]);
  });
}

/** Where a branch is now on the remote that a push goes to, or null if it is not there. */
export async function askForTip(git: Git, remote: string, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const url = await git.text(['remote', 'get-url', '--push', '--', remote]);
  const lines = await online(git, remote, (inside) =>
    inside.lines(['ls-remote', '--', url, ref], undefined, { silenceMs: SILENCE_MS }),
  );
  return lines.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0] ?? null;
}

async function fetchInto(git: Git, { remote, source, ref }: Omit<Upstream, 'name'>) {
  const before = await refTip(git, ref);
  const commit = await fetchCommit(git, remote, source, before);
  if (commit === before) return { commit, moved: false };
  await guardLeases(git);
  await git.text(['update-ref', '--create-reflog', '-m', 'canopy: fetch', ref, commit, before ?? '']).catch(
    // A fetch or a push that moved it meanwhile knows at least as much.
    async (error) => (await refTip(git, ref)) === before && Promise.reject(error),
  );
  return { commit, moved: true };
}

/** Fetches one ref now and returns its commit. `ref` is moved to it, unless a forced push is to go by that. */
export async function fetchRef(request: InProject & { remote: string; source: string; ref?: string }): Promise<string> {
  const { remote, source, ref } = request;
  const git = await Git.open({ ...request, path: request.root });
  const mayMove = ref && !(await awaitsForcedPush(git, ref.slice(`refs/remotes/${remote}/`.length)));
  return mayMove ? (await fetchInto(git, { remote, source, ref })).commit : fetchCommit(git, remote, source);
}

async function fetchBase(git: Git, base: string, isAsked: boolean): Promise<Fetched> {
  const upstream = followedBy(git, base);
  const outcome = { base, upstream: upstream?.name ?? null, moved: false, skipped: null, error: null };
  const [name, there] = [visibleText(base), visibleText(upstream?.name ?? '')];
  if (!upstream)
    return { ...outcome, skipped: `${name} has no upstream. "git branch --set-upstream-to" gives it one.` };
  try {
    if (await awaitsForcedPush(git, base)) {
      const skipped = `${there} was not fetched: you have rewritten ${name}, and a fetch would defeat --force-with-lease. Push ${name}, or run "git fetch".`;
      return { ...outcome, skipped };
    }
    if (!isAsked && (await isUsersOwn(git, base, upstream))) {
      const skipped = `${there} was not fetched: you work on that branch, and a fetch would defeat --force-with-lease. Run "git fetch".`;
      return { ...outcome, skipped };
    }
    return { ...outcome, moved: (await fetchInto(git, upstream)).moved };
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    return { ...outcome, error: `Could not fetch ${there}: ${messageOf(error)}` };
  }
}

/**
 * Fetches the upstream of each base. `HEAD` stands for the branch of the user's checkout. A feature branch of the
 * user's is fetched only if it is named, and the user has `asked`. Null if there is no remote.
 */
export async function fetchUpstreams(
  request: InProject & { bases: string[]; asked: boolean },
): Promise<Fetched[] | null> {
  const git = await Git.open({ ...request, path: request.checkout ?? request.root });
  if (!hasRemote(git)) return null;
  const current = request.bases.includes('HEAD') && (await currentBranch(git));
  const bases = new Set(request.bases.flatMap((base) => (base === 'HEAD' ? current || [] : base)));
  return Promise.all([...bases].map((base) => fetchBase(git, base, request.asked && request.bases.includes(base))));
}
