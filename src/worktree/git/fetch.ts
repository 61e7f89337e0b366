// Fetching for an action of the user's. It happens in an isolated git directory, so no program that the repository's
// config names can run, and only objects reach the repository.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../store/errors.ts';
import { notices } from '../notices.ts';
import { configText, isolated } from './isolation.ts';
import { lookUp, SUBMODULE } from './objects.ts';
import { type Git, GitFailure, SLOW_TIMEOUT_MS } from './runner.ts';
import { changesBetween, mergeBase } from './trees.ts';

/** The user's own are repeated, because one that is included for this repository's path is not found from elsewhere. */
const CONNECTION_KEYS = /^(core\.sshcommand|credential\..*|http\..*|url\..*\.insteadof)$/s;

/** The remotes that have what a partial clone lacks. */
export const promisors = (git: Git): string[] => [
  ...new Set(
    git.config.flatMap(({ key, value }) => {
      if (key === 'extensions.partialclone') return value;
      const name = /^remote\.(.*)\.promisor$/s.exec(key)?.[1];
      return name !== undefined && git.isOn(key) ? name : [];
    }),
  ),
];

/** Lets the git that `isolated` gave, with its directory, reach remotes and fetch each object that it finds missing. */
export function connected(git: Git, directory: string, protocols = 'file:git:http:https:ssh'): Git {
  const settings = [
    ...git.config.filter(({ key, fromRepository }) => !fromRepository && CONNECTION_KEYS.test(key)),
    ...promisors(git).flatMap((name) => [
      { key: `remote.${name}.promisor`, value: 'true' },
      { key: `remote.${name}.partialclonefilter`, value: 'blob:none' },
    ]),
  ];
  appendFileSync(join(directory, 'config'), configText(settings));
  return git.withVariables({ GIT_NO_LAZY_FETCH: '0', GIT_ALLOW_PROTOCOL: protocols });
}

export const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--recurse-submodules=no'];

async function fetchObjects(git: Git, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await isolated(git.withObjects(join(git.directories.common, 'objects'), []), async (inside, directory) => {
    const online = connected(inside, directory).withSetting('fetch.negotiationAlgorithm', 'noop');
    const fetchFrom = ([remote = '', ...others]: string[]): Promise<unknown> =>
      online
        .lines([...FETCH, '--filter=blob:none', '--stdin', '--', remote], ids, { timeoutMs: SLOW_TIMEOUT_MS })
        .catch((error) => (others.length > 0 ? fetchFrom(others) : Promise.reject(error)));
    await fetchFrom(promisors(git));
  });
}

/**
 * In a partial clone, fetches both versions of each file that differs between `from` and one of `tips`. A failure is
 * only a warning, as the action may not need them all. A background job fetches nothing.
 */
export async function fetchChanges(git: Git, from: string, tips: string[]): Promise<void> {
  if (git.background || promisors(git).length === 0) return;
  // This git knows of no promisor, so it reports a missing object where the repository's own would fail.
  await isolated(git, async (offline) => {
    const listing = ['rev-list', '--objects', '--no-walk', '--filter=blob:none', '--missing=print', '--quiet'];
    const roots = await lookUp(offline, [from, ...tips]);
    const present = roots.flatMap((root) => root?.id ?? []);
    const trees = (await offline.lines([...listing, ...present, '--'])).map((line) => line.slice(1));
    await fetchObjects(git, [...trees, ...[from, ...tips].filter((_, index) => !roots[index])]);
    const changes = (await Promise.all(tips.map((tip) => changesBetween(offline, from, tip)))).flat();
    const blob = (mode: string, id: string) => (mode === SUBMODULE || !/[^0]/.test(id) ? [] : [id]);
    const ids = [...new Set(changes.flatMap((c) => [...blob(c.oldMode, c.oldId), ...blob(c.newMode, c.newId)]))];
    const found = await lookUp(offline, ids);
    await fetchObjects(
      git,
      ids.filter((_, index) => !found[index]),
    );
  }).catch((error) => {
    if (!(error instanceof GitFailure)) throw error;
    notices.emit('warning', `This partial clone lacks files that could not be fetched. ${messageOf(error)}`);
  });
}

/** As `fetchChanges`, for what two commits have each done since they parted. */
export async function fetchSinceFork(git: Git, a: string, b: string): Promise<void> {
  if (git.background || promisors(git).length === 0) return;
  const fork = await mergeBase(git, a, b);
  if (fork) await fetchChanges(git, fork, [a, b]);
}
