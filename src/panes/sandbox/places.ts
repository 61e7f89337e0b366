// The places in a home that an agent's config names.
import { constants, copyFile, mkdir } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { type Agent, type Agents, fromAll } from '../../agents/agent.ts';
import type { Environment } from '../environment.ts';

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

/**
 * Tells the agent to keep the file that it has in the home itself in its state folder, where it starts as a
 * copy. Returns the variable that says so.
 */
export async function moveHomeFile(agent: Agent | undefined, home: string, env: Environment): Promise<Environment> {
  const { homeFile, privateState: [place] = [] } = agent ?? {};
  if (!homeFile || !place || env[homeFile.variable]) return {};
  const folder = placeIn(home, env, place);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await copyFile(join(home, homeFile.name), join(folder, homeFile.name), constants.COPYFILE_EXCL).catch(() => {});
  return { [homeFile.variable]: folder };
}
