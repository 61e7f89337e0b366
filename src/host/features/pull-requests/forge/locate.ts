// Works out from a clone's remotes which repository its pull requests belong to, as gh does. It needs no network.
import { execa } from 'execa';
import type { Environment } from '../../../../panes/environment.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import type { Remote } from '../../../../worktree/pull-requests/remotes.ts';
import { type Address, ForgeError } from './forge.ts';
import { noGh, quietly } from './gh.ts';

export interface Location {
  repository: Address;
  /** Nothing says that pull requests go to this very repository, so if it is a fork they go to its parent. */
  orParent: boolean;
  /** The remotes that are on that forge, each with where it fetches from and whose repository it pushes to. */
  remotes: (Address & { remote: string; url: string; pushOwner: string })[];
}

const PREFERRED = ['upstream', 'github', 'origin'];
const URL_FORMS = [
  /^(?<scheme>[a-z+]+):\/\/(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+)?\/(?<path>.+)$/i,
  /^(?:[^/@]+@)?(?<host>\w[\w.-]*):\/?(?<path>[^/].*)$/,
];

export function parseRemoteUrl(url: string): (Address & { ssh: boolean }) | undefined {
  const { scheme = 'ssh', host, path = '' } = URL_FORMS.map((form) => form.exec(url)).find(Boolean)?.groups ?? {};
  const [, owner, name] = /^([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(path) ?? [];
  return host && owner && name ? { host: host.toLowerCase(), owner, name, ssh: scheme.includes('ssh') } : undefined;
}

/** gh would send an enterprise token to any host that it is pointed at, so only those that the user has set up count. */
async function knownHost(env: Environment, given: string): Promise<string | undefined> {
  const host = given.replace(/^(www|ssh)\.(?=github\.com$)/, '');
  if (host === 'github.com' || host === env.GH_HOST?.toLowerCase()) return host;
  const { code, stdout } = await execa('gh', ['config', 'get', 'user', '--host', host], quietly(env));
  if (code === 'ENOENT') throw noGh();
  return stdout ? host : undefined;
}

async function addressOf(env: Environment, urls: string[]): Promise<Address | undefined> {
  for (const { ssh, ...address } of urls.flatMap((url) => parseRemoteUrl(url) ?? [])) {
    let host = await knownHost(env, address.host);
    if (!host && ssh) {
      // It may be an alias from the user's ssh config.
      const { stdout = '' } = await execa('ssh', ['-G', address.host], { ...quietly(env), stdin: 'ignore' });
      const real = /^hostname (\w[\w.-]*)$/m.exec(stdout)?.[1];
      if (real && real !== address.host) host = await knownHost(env, real);
    }
    if (host) return { ...address, host };
  }
  return undefined;
}

function notGitHub(remotes: Remote[]): ForgeError {
  const [first] = remotes;
  if (!first) return new ForgeError('This repository has no remote. Add one with "git remote add".', { absent: true });
  const host = first.urls.map(parseRemoteUrl).find(Boolean)?.host;
  const remedy = host
    ? `is on ${host}, which is not GitHub, or gh is not signed in there. For GitHub Enterprise, run "gh auth login --hostname ${host}".`
    : 'is not a GitHub repository. Add one that is with "git remote add".';
  return new ForgeError(`The remote ${visibleText(first.name)} ${remedy} "canopy push" works with any remote.`, {
    absent: true,
  });
}

export const sameName = (a: string | null | undefined, b: string | null | undefined): boolean =>
  !!a && a.toLowerCase() === b?.toLowerCase();

export async function locate(env: Environment, all: Remote[]): Promise<Location> {
  const rank = ({ name, chosen }: Remote) => (chosen ? -1 : [...PREFERRED, name].indexOf(name));
  const ranked = all.toSorted((a, b) => rank(a) - rank(b));
  const found = [];
  for (const remote of ranked) {
    const address = await addressOf(env, remote.urls);
    if (address) found.push({ address, remote });
  }
  const [best] = found;
  if (!best) throw notGitHub(ranked);
  const remotes = found
    .filter(({ address }) => address.host === best.address.host)
    .map(({ address, remote: { name, urls, pushUrl } }) => ({
      ...address,
      remote: name,
      url: urls[0] ?? '',
      pushOwner: parseRemoteUrl(pushUrl ?? '')?.owner ?? address.owner,
    }));
  const { chosen, name: remoteName } = best.remote;
  const [, owner = best.address.owner, name = best.address.name] = /([\w.-]+)\/([\w.-]+)$/.exec(chosen ?? '') ?? [];
  return { repository: { ...best.address, owner, name }, orParent: !chosen && remoteName !== 'upstream', remotes };
}
