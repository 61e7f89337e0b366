import { readdir } from 'node:fs/promises';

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
export async function impliedInstall(directory: string): Promise<Install | undefined> {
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
