// Turns a client's environment into a program's, by applying the account and then the filter on credentials.
import type { Agent } from '../../../agents/agent.ts';
import { programName } from '../../../agents/recognise.ts';
import { existingHome } from '../../../panes/accounts/accounts.ts';
import { accountVariables } from '../../../panes/accounts/environment.ts';
import { seedHome } from '../../../panes/accounts/seed-home.ts';
import { isCredential, matchesName, withholdCredentials, without } from '../../../panes/credentials.ts';
import type { Environment } from '../../../panes/environment.ts';
import type { Host } from '../host.ts';
import type { Program } from './program.ts';

const MAX_NAMES_SHOWN = 20;

/** The agent whose credentials and state a program gets: the one that it was started as, or that its command names. */
export const agentOf = (host: Host, { agent, command }: Program): Agent | undefined =>
  host.agents.get(agent ?? programName(command));

/** The names and patterns of the credentials that an agent may inherit from `env`. */
const credentialsOf = ({ credentials, credentialsWhen, passEnv }: Agent, env: Environment): string[] => [
  ...credentials,
  ...Object.entries(credentialsWhen).flatMap(([variable, more]) => (env[variable] ? more : [])),
  ...passEnv,
];

function noteOn(withheld: string[], missing: string[], account: string | undefined): string | undefined {
  const more = withheld.length - MAX_NAMES_SHOWN;
  const names = withheld.slice(0, MAX_NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
  const how = account ? '--env NAME' : '--env NAME, or pass_env in the config';
  const parts = [
    ...(withheld.length > 0 ? [`withheld ${names} (to pass: ${how})`] : []),
    ...(missing.length > 0
      ? [`no longer has ${missing.join(', ')} (never saved; to give it again: canopy restart PANE --env NAME=VALUE)`]
      : []),
  ];
  return parts.length > 0 ? `canopy ${parts.join(' and ')}` : undefined;
}

export async function programVariables(host: Host, program: Program, given: Environment) {
  const { account, passed = [] } = program;
  const agent = agentOf(host, program);
  const ownKeys = agent ? credentialsOf(agent, given) : [];
  let inherited = given;
  let dropped: string[] = [];
  if (account !== undefined) {
    const home = await existingHome(account);
    const reserved = accountVariables(host.agents);
    await seedHome(home, given, reserved);
    const leadsBack = (name: string) => reserved.includes(name) || matchesName(ownKeys, name);
    dropped = Object.keys(given).filter((name) => leadsBack(name) && !passed.includes(name));
    inherited = { ...without(given, dropped), HOME: home, CANOPY_ACCOUNT: account };
  }
  const { env, withheld } = withholdCredentials(inherited, [...host.config.pass_env, ...passed, ...ownKeys]);
  const droppedKeys = dropped.filter((name) => isCredential(name, given[name] ?? ''));
  const missing = passed.filter((name) => !(name in given));
  return { env, note: noteOn([...withheld, ...droppedKeys].sort(), missing, account) };
}
