import { type Agents, fromAll } from '../../agents/agent.ts';
import { without } from '../credentials.ts';
import type { Environment } from '../environment.ts';

const XDG_FOLDERS = ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => `XDG_${kind}_HOME`);

/**
 * Variables that would lead an agent back to the real home, sign it in as somebody else, or send its login to somebody
 * else's gateway. In these names, `*` stands for any characters.
 */
export const accountVariables = (agents: Agents): string[] => [
  ...XDG_FOLDERS,
  'ZDOTDIR',
  'BASH_ENV',
  ...fromAll(agents, (agent) => [
    ...agent.credentials,
    ...Object.keys({ ...agent.credentialsWhen, ...agent.keychainVariables }),
    ...agent.stateVariables,
    ...agent.providerVariables,
  ]),
];

/** To sh and ksh, `ENV` names a start-up file, which may export keys. To others it is a word such as `production`. */
export const namesStartUpFile = (name: string, value = ''): boolean => name === 'ENV' && /^[/~$]/.test(value);

interface Identity {
  account?: string | undefined;
  passed?: string[] | undefined;
}

/** An account's set-up gets the user's environment unfiltered, but for the keys that sign agents in as the user. */
export function withoutOthersKeys(env: Environment, { account, passed = [] }: Identity, agents: Agents): Environment {
  if (account === undefined) return env;
  const keys = fromAll(agents, ({ credentials }) => credentials).filter((name) => !passed.includes(name));
  return without(env, keys);
}

/**
 * A client's environment, for a program that was given `--env` values at an earlier start. Only their names last, and
 * they pass every filter, so in an account the client's own values, which may be another account's keys, stay out.
 */
export function withoutPassed(client: Environment, program: Identity | undefined): Environment {
  if (program?.account === undefined) return client;
  // Nothing starts without a PATH.
  return without(client, program.passed?.filter((name) => name !== 'PATH') ?? []);
}
