import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { RepositoryProgram } from '../../protocol/git-facts.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { toRaw } from './raw-path.ts';
import { Git, type InProject } from './runner.ts';
import { programId, repositoryFilters } from './settings.ts';

/** The filters and hooks that this repository names. Pass the approved ids to other jobs as `trusted`. */
export async function repositoryPrograms({ root, env }: InProject): Promise<RepositoryProgram[]> {
  const git = await Git.open({ path: root, env });
  const filters = repositoryFilters(git.config).map(
    ({ key, value }): RepositoryProgram => ({ id: programId(key, value), kind: 'filter', name: key, command: value }),
  );
  return [...filters, ...(await hooksIn(await hooksDirectory(git, env.HOME)))];
}

async function hooksDirectory(git: Git, home = '~'): Promise<string> {
  const configured = git.config.findLast(({ key }) => key === 'core.hookspath')?.value;
  if (configured) return resolve(git.path, configured.startsWith('~/') ? home + configured.slice(1) : configured);
  return resolve(git.path, await git.text(['rev-parse', '--git-common-dir']), 'hooks');
}

async function hooksIn(directory: string): Promise<RepositoryProgram[]> {
  const hooks: RepositoryProgram[] = [];
  for (const name of (await readdir(directory).catch(() => [])).sort()) {
    const command = join(directory, name);
    const stats = await stat(command).catch(() => null);
    if (name.includes('.') || !stats?.isFile() || !(stats.mode & 0o111)) continue;
    hooks.push({ id: programId(name, await readFile(command)), kind: 'hook', name, command });
  }
  return hooks;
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
  throw new Refusal(
    `This repository's files need its own git filter "${visibleText(name)}", which canopy has not been allowed to run. Review and approve it with \`canopy trust\`.`,
  );
}
