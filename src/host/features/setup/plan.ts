// What a new worktree needs before its program starts.

import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../../panes/environment.ts';
import { UserError } from '../../../store/errors.ts';
import { loadProjectConfig, type ProjectConfig, readProjectFile } from '../../../store/project-config.ts';
import { adoptCheckout } from '../../core/projects/checkout.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Client } from '../../core/socket/client.ts';
import { decisionsOf, isTrusted, notTrusted } from './trust.ts';

export interface SetupOrder {
  /** The client's, unfiltered. */
  env: Environment;
  /** `env` without the `--env` values. */
  userEnv?: Environment | undefined;
  /** False skips the command; true also accepts one that would only be offered. */
  setup?: boolean | undefined;
  /** Who asked. Only an attached one is asked questions. */
  client?: Client | undefined;
}

type CommandPlan =
  | { kind: 'none' }
  | { kind: 'untrusted'; command: string }
  | { kind: 'run'; command: string; stallSeconds: number }
  /** With no `lockfiles`, it is the project's own command. */
  | { kind: 'offer' | 'mention'; command: string; stallSeconds: number; lockfiles?: string };

/** For each language, its lockfiles in order of preference. Each install leaves the lockfile as it is. */
const INSTALLS: Record<string, string>[] = [
  {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'package-lock.json': 'npm ci',
    'npm-shrinkwrap.json': 'npm ci',
  },
  {
    'uv.lock': 'uv sync --frozen',
    'poetry.lock': 'poetry install',
    'pdm.lock': 'pdm sync',
    'Pipfile.lock': 'pipenv sync --dev',
  },
  { 'Gemfile.lock': 'bundle install' },
  { 'composer.lock': 'composer install' },
  { 'mix.lock': 'mix deps.get' },
];

export interface Install {
  lockfiles: string;
  command: string;
}

/** Cargo and Go are left out: they fetch what they need as they build. */
async function impliedInstall(directory: string): Promise<Install | undefined> {
  const names = await readdir(directory).catch((): string[] => []);
  const found = INSTALLS.flatMap((language) =>
    Object.entries(language)
      .filter(([lockfile]) => names.includes(lockfile))
      .slice(0, 1),
  );
  if (found.length === 0) return undefined;
  return {
    lockfiles: found.map(([lockfile]) => lockfile).join(' and '),
    command: found.map(([, command]) => command).join(' && '),
  };
}

export async function includePatterns({ checkout }: Project | Worktree): Promise<string[]> {
  const lines = (await readProjectFile(join(checkout, '.worktreeinclude'))).split('\n');
  return lines.map((line) => line.replace(/(?<!\\)\s+$/, '')).filter((line) => line !== '' && !line.startsWith('#'));
}

export async function planCommand(
  { project, path, checkout }: Worktree,
  order: SetupOrder,
  hasWork: boolean,
): Promise<CommandPlan> {
  if (order.setup === false) return { kind: 'none' };
  const { setup, stall_seconds: stallSeconds } = (await loadProjectConfig(checkout)).config;
  if (setup) {
    // Written for an empty worktree, it may overwrite what no checkpoint holds, such as a `.env` or a database.
    if (hasWork && !order.setup) {
      return { kind: order.client && !order.client.attached ? 'mention' : 'offer', command: setup, stallSeconds };
    }
    return { kind: (await isTrusted(project, 'setup', setup)) ? 'run' : 'untrusted', command: setup, stallSeconds };
  }
  const install = setup === undefined && (await impliedInstall(path));
  if (!install) return { kind: 'none' };
  const standing = order.setup ? 'always' : (await decisionsOf(project)).install;
  if (standing === 'never') return { kind: 'none' };
  return {
    ...install,
    stallSeconds,
    kind: standing === 'always' ? 'run' : order.client?.attached ? 'offer' : 'mention',
  };
}

/** Refuses, before anything is made, a set-up that is known not to get through. */
export async function configForNewWorktree(project: Project, { setup, client }: SetupOrder): Promise<ProjectConfig> {
  if (client) await adoptCheckout(project, client.cwd);
  const { config, warnings } = await loadProjectConfig(project.checkout);
  for (const text of warnings) client?.send('notice', { text, tone: 'warning' });
  await includePatterns(project);
  if (setup === false || client?.attached || !config.setup || (await isTrusted(project, 'setup', config.setup)))
    return config;
  throw new UserError(`${notTrusted('setup', config.setup)} To start without it, add --no-setup.`);
}
