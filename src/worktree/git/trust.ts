import { join } from 'node:path';
import type { RepositoryProgram } from '../../protocol/git-facts.ts';
import { ASK_FOR_TRUST } from '../../protocol/project-setup.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { Environment } from './environment.ts';
import { hooksOf } from './hooks.ts';
import { toRaw } from './raw-path.ts';
import { Git, type InProject } from './runner.ts';
import { programId, repositoryFilters, type Setting } from './settings.ts';
import { isCheckedOut, submodulesOf } from './submodules.ts';

/** Those of its submodules too, which a new worktree checks out. */
async function filtersWithin(git: Git, env: Environment): Promise<Setting[]> {
  const inner = (await submodulesOf(git))
    .filter(({ path }) => isCheckedOut(git, path))
    .map(({ path }) =>
      Git.open({ path: join(git.path, path), env })
        .then((each) => filtersWithin(each, env))
        .catch(() => []),
    );
  return [...repositoryFilters(git.config), ...(await Promise.all(inner)).flat()];
}

/**
 * The filters and hooks that this repository names, in its main checkout or in one of these worktrees. Pass the
 * approved ids to other jobs as `trusted`.
 */
export async function repositoryPrograms(request: InProject & { worktrees?: string[] }): Promise<RepositoryProgram[]> {
  const { root, checkout = root, env, worktrees = [] } = request;
  const programsIn = async (path: string): Promise<RepositoryProgram[]> => {
    const git = await Git.open({ path, env });
    const settings = path === checkout ? await filtersWithin(git, env) : repositoryFilters(git.config);
    const filters = settings.map(
      ({ key, value }): RepositoryProgram => ({ id: programId(key, value), kind: 'filter', name: key, command: value }),
    );
    const hooks = (await hooksOf(git, checkout, env.HOME)).flatMap(({ id, event, command }): RepositoryProgram[] =>
      id ? [{ id, kind: 'hook', name: event, command }] : [],
    );
    return [...filters, ...hooks];
  };
  const all = await Promise.all([programsIn(checkout), ...worktrees.map((path) => programsIn(path).catch(() => []))]);
  return all.flat().filter((program, index, list) => list.findIndex(({ id }) => id === program.id) === index);
}

/** The switched-off filters that apply to these raw paths, or else to anything in the index. */
export async function filtersLacking(git: Git, paths?: string[]): Promise<string[]> {
  if (git.withheldFilters.length === 0) return [];
  const files = paths ?? (await git.records(['ls-files', '-z']));
  const answers = await git.records(['check-attr', '-z', '--stdin', 'filter'], files);
  const used = new Set(answers.filter((_, index) => index % 3 === 2));
  return git.withheldFilters.filter((name) => used.has(toRaw(name)));
}

export async function requireFilters(git: Git, paths?: string[]): Promise<void> {
  const [name] = await filtersLacking(git, paths);
  if (name === undefined) return;
  throw new UserError(
    `This repository's files need its own git filter "${visibleText(name)}", which canopy has not been allowed to run. ${ASK_FOR_TRUST}`,
  );
}
