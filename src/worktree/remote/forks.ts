// Recognises a pull request from a fork that was fetched without canopy.
import { Git, type InProject } from '../git/runner.ts';

/** `gh pr checkout` makes such a branch follow the pull request's ref, or the fork by its URL. */
export async function followsFork(request: InProject & { branches: string[] }): Promise<boolean> {
  const git = await Git.open({ ...request, path: request.root });
  return request.branches.some((ref) => {
    const branch = ref.replace(/^refs\/heads\//, '');
    const [remote = '', source = ''] = ['remote', 'merge'].map((name) => git.setting(`branch.${branch}.${name}`));
    return /^refs\/(pull|merge-requests)\//.test(source) || remote.includes(':');
  });
}
