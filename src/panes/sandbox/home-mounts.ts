// What a sandbox sees of a home: all of it read-only, less its secrets, with the agent's own state writable.
import { constants, copyFile, mkdir, readdir, readlink } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { type Agent, type Agents, fromAll } from '../../agents/agent.ts';
import type { Environment } from '../environment.ts';

export const SECRET_PLACES = ['.ssh', '.gnupg', '.git-credentials', '.netrc'];
/** Tools expect to write these. A shared cache could be poisoned, so each sandbox gets empty ones. */
const SCRATCH = ['.cache', '.npm', '.tmp'];

const XDG_DEFAULTS: Environment = {
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
};

/** Expands `~/x`, `x` and `$VARIABLE/x`, or `$VARIABLE|x` for the variable's value or else `x`. */
export function placeIn(home: string, env: Environment, place: string): string {
  const [, variable = '', how, rest = place.replace(/^~(\/|$)/, '')] = /^\$(\w+)([/|])(.*)$/.exec(place) ?? [];
  const value = env[variable];
  if (value && isAbsolute(value)) return how === '|' ? value : join(value, rest);
  return isAbsolute(rest) ? rest : join(home, XDG_DEFAULTS[variable] ?? '', rest);
}

/** Where the known agents keep their logins in this home. */
export const agentPlaces = (agents: Agents, home: string, env: Environment): string[] =>
  fromAll(agents, ({ privateState, homeFile }) => [
    ...privateState.map((place) => placeIn(home, env, place)),
    ...(homeFile ? [join(home, homeFile.name)] : []),
  ]);

/** The home is rebuilt entry by entry, so that a secret's folder stays hidden even if it is only made later. */
export async function homeMounts(home: string): Promise<string[]> {
  const args = ['--tmpfs', home];
  for (const entry of await readdir(home, { withFileTypes: true })) {
    if (SECRET_PLACES.includes(entry.name) || SCRATCH.includes(entry.name)) continue;
    const path = join(home, entry.name);
    if (entry.isSymbolicLink()) args.push('--symlink', await readlink(path), path);
    else if (entry.isFile() || entry.isDirectory()) args.push('--ro-bind-try', path, path);
  }
  return [...args, ...SCRATCH.flatMap((name) => ['--tmpfs', join(home, name)])];
}

/**
 * A file that is saved by renaming cannot be written in a read-only home, so the agent is told to keep it in its state
 * folder, where it starts as a copy. Returns the variable that says so.
 */
export async function moveHomeFile(agent: Agent | undefined, home: string, env: Environment): Promise<Environment> {
  const { homeFile, privateState: [place] = [] } = agent ?? {};
  if (!homeFile || !place || env[homeFile.variable]) return {};
  const folder = placeIn(home, env, place);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await copyFile(join(home, homeFile.name), join(folder, homeFile.name), constants.COPYFILE_EXCL).catch(() => {});
  return { [homeFile.variable]: folder };
}
