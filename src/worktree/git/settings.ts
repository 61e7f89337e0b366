import { createHash } from 'node:crypto';

export interface Setting {
  key: string;
  value: string;
}

export interface ConfigEntry extends Setting {
  /** From the repository's config, its per-worktree config, or a file that either includes. */
  fromRepository: boolean;
}

/** Given to every call, whatever any config says. */
export const FIXED_SETTINGS: Setting[] = Object.entries({
  'core.fsmonitor': '',
  'core.hooksPath': '/dev/null',
  'core.ignoreStat': 'false',
  'core.checkStat': 'default',
  'core.trustCtime': 'true',
  'core.splitIndex': 'false',
  'core.untrackedCache': 'false',
  'core.safecrlf': 'false',
  'core.quotePath': 'false',
  'diff.autoRefreshIndex': 'false',
  'diff.suppressBlankEmpty': 'false',
  'submodule.recurse': 'false',
  'log.showSignature': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
}).map(([key, value]) => ({ key, value }));

const FILTER_COMMAND = /^filter\.(.*)\.(clean|smudge|process)$/s;
export const HOOK_EVENT = /^hook\.(.*)\.event$/s;
const CREDENTIAL_HELPER = /^credential\.(.*\.)?helper$/s;

/** Keys that name a program, each with the value that stands in where the user has none of their own. */
const PROGRAM_KEYS: [RegExp, string][] = [
  [FILTER_COMMAND, ''],
  [CREDENTIAL_HELPER, ''],
  [/^merge\..*\.driver$/s, 'git merge-file --marker-size=%L %A %O %B'],
  [/^diff\.(external|.*\.command)$/s, ''],
  [/^diff\..*\.textconv$/s, 'cat'],
  [/^gpg\.(openpgp\.)?program$/, 'gpg'],
  [/^gpg\.x509\.program$/, 'gpgsm'],
  [/^gpg\.ssh\.program$/, 'ssh-keygen'],
  [/^gpg\.ssh\.defaultkeycommand$/, ''],
  [/^core\.sshcommand$/, 'ssh'],
  [/^core\.(askpass|alternaterefscommand)$/, ''],
  [/^(core|sequence)\.editor$/, 'false'],
  // Git falls back on this where Git LFS is not installed.
  [/^alias\.lfs(\.command)?$/, 'lfs'],
  // The user's own Git LFS filter would run these.
  [/^lfs\.(extension\..*\.(clean|smudge)|customtransfer\..*\.path)$/is, ''],
];

/** Parses `git config --list --show-scope -z`. A key with no value is a true one. */
export function parseConfig(listing: string): ConfigEntry[] {
  return Array.from(
    listing.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g),
    ([, scope = '', key = '', value = 'true']) => ({
      key,
      value,
      fromRepository: !['system', 'global', 'command'].includes(scope),
    }),
  );
}

export const programId = (name: string, content: string | Uint8Array): string =>
  createHash('sha256').update(`${name}\0`).update(content).digest('hex');

const filterName = (key: string): string | undefined => FILTER_COMMAND.exec(key)?.[1];

const usersValue = (config: ConfigEntry[], key: string): string | undefined =>
  config.findLast((entry) => entry.key === key && !entry.fromRepository)?.value;

/** The filter commands in force that come from the repository, and are not merely the user's own repeated. */
export function repositoryFilters(config: ConfigEntry[]): Setting[] {
  const inForce = new Map(config.map((entry) => [entry.key, entry]));
  return [...inForce.values()].filter(
    ({ key, value }) => FILTER_COMMAND.test(key) && value !== '' && value !== usersValue(config, key),
  );
}

/** Settings that cancel each program the repository names, the filters that remain, and those that this switches off. */
export function disarm(config: ConfigEntry[], trusted: string[]) {
  const untrusted = repositoryFilters(config).filter(({ key, value }) => !trusted.includes(programId(key, value)));
  const withheldFilters = [...new Set(untrusted.flatMap(({ key }) => filterName(key) ?? []))];
  const repositoryKeys = config.filter((entry) => entry.fromRepository).map(({ key }) => key);
  const suspects = new Set([
    ...repositoryKeys.filter((key) => !FILTER_COMMAND.test(key)),
    ...untrusted.map(({ key }) => key),
  ]);

  const overrides = withheldFilters.map((name) => ({ key: `filter.${name}.required`, value: 'false' }));
  for (const key of suspects) {
    const standIn = PROGRAM_KEYS.find(([pattern]) => pattern.test(key))?.[1];
    if (standIn === undefined) continue;
    overrides.push({ key, value: CREDENTIAL_HELPER.test(key) ? standIn : (usersValue(config, key) ?? standIn) });
  }
  // As with hook files, git runs none that a config defines, not even the user's own: canopy starts them by name.
  for (const key of new Set(config.map(({ key }) => key))) if (HOOK_EVENT.test(key)) overrides.push({ key, value: '' });
  // Helpers form a list, which the empty value above has cleared: put the user's own back.
  if (repositoryKeys.some((key) => CREDENTIAL_HELPER.test(key))) {
    overrides.push(...config.filter((entry) => !entry.fromRepository && CREDENTIAL_HELPER.test(entry.key)));
  }
  const inForce = new Map([...config, ...overrides].map(({ key, value }) => [key, { key, value }]));
  return { overrides, filters: [...inForce.values()].filter(({ key }) => FILTER_COMMAND.test(key)), withheldFilters };
}
