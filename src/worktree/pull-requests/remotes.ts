import { Git, type InProject } from '../git/runner.ts';

export interface Remote {
  name: string;
  /** Its URL as git rewrites it with `insteadOf`, and then as it is written. Either may be the one that names a forge. */
  urls: string[];
  pushUrl: string | undefined;
  /** What `gh repo set-default` has recorded on it: `base` for the remote itself, or a repository's name. */
  chosen: string | undefined;
}

/** The branch of a remote that a local branch follows. */
export interface Tracked {
  branch: string;
  remote: string;
  name: string;
}

export function trackedBy(git: Git, branch: string): Tracked | undefined {
  const [remote, ref] = ['remote', 'merge'].map((key) => git.setting(`branch.${branch}.${key}`));
  if (!remote || remote === '.' || !ref?.startsWith('refs/heads/')) return undefined;
  return { branch, remote, name: ref.slice('refs/heads/'.length) };
}

export async function listRemotes(request: InProject): Promise<{ remotes: Remote[]; tracked: Tracked[] }> {
  const git = await Git.open({ ...request, path: request.root });
  const named = (pattern: RegExp) => [...new Set(git.config.flatMap(({ key }) => pattern.exec(key)?.[1] ?? []))];
  const remotes = named(/^remote\.(.+)\.url$/s).map(async (name): Promise<Remote> => {
    const written = git.config.find(({ key }) => key === `remote.${name}.url`)?.value ?? '';
    const rewrites = git.config.some(({ key }) => key.endsWith('.insteadof'));
    const rewritten = rewrites && (await git.textOrNull(['remote', 'get-url', '--', name]));
    return {
      name,
      urls: [...new Set([rewritten || written, written])],
      pushUrl: git.setting(`remote.${name}.pushurl`),
      chosen: git.setting(`remote.${name}.gh-resolved`),
    };
  });
  const tracked = named(/^branch\.(.+)\.merge$/s).flatMap((branch) => trackedBy(git, branch) ?? []);
  return { remotes: await Promise.all(remotes), tracked };
}
