// Turns a client's environment into a program's, by applying the account and then the filter on credentials.
import { type Agent, fromAll } from '../../../agents/agent.ts';
import { programName } from '../../../agents/recognise.ts';
import { existingHome } from '../../../panes/accounts/accounts.ts';
import { accountVariables, namesStartUpFile } from '../../../panes/accounts/environment.ts';
import { seedHome, shareKeychain } from '../../../panes/accounts/seed-home.ts';
import { configuredCredentials, credentialsOf } from '../../../panes/agent-credentials.ts';
import { isCredential, isSecretName, matchesName, withholdCredentials, without } from '../../../panes/credentials.ts';
import type { Environment } from '../../../panes/environment.ts';
import { worktreeEnvironment } from '../../../panes/worktree-environment.ts';
import type { Host } from '../host.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Program } from './program.ts';

const MAX_NAMES_SHOWN = 20;

/** The agent whose credentials and state a program gets: the one that it was started as, or that its command names. */
export const agentOf = (host: Host, { agent, command }: Program): Agent | undefined =>
  host.agents.get(agent ?? programName(command));

/** Points `env` at the worktree, if there is one. What `--env` gave stays, and so does the place of an agent's login. */
export async function forWorktree(worktree: Worktree | undefined, { passed = [] }: Program, env: Environment) {
  // A folder of a stranger's on PATH could hold any program.
  if (!worktree || worktree.stranger) return env;
  const logins = fromAll(worktree.project.host.agents, ({ stateVariables }) => stateVariables);
  return worktreeEnvironment(env, worktree.path, [...passed, ...logins]);
}

/** The credentials that an agent needs because of how it is set up, such as a gateway's URL with a password in it. */
async function providerCredentials(agent: Agent, { command, sandbox = false }: Program, env: Environment) {
  const configured = await configuredCredentials(agent, env, { command: [...agent.command, ...command], sandbox });
  const gateways = Object.keys(env).filter((name) => matchesName(agent.providerVariables, name) && !isSecretName(name));
  return [...configured, ...gateways];
}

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
    const leadsBack = (name: string) =>
      matchesName([...reserved, ...ownKeys], name) || namesStartUpFile(name, given[name]);
    dropped = Object.keys(given).filter((name) => leadsBack(name) && !passed.includes(name));
    const keychain = process.platform === 'darwin' ? await shareKeychain(home, given, host.agents) : {};
    inherited = { ...keychain, ...without(given, dropped), HOME: home, CANOPY_ACCOUNT: account };
  } else if (agent) ownKeys.push(...(await providerCredentials(agent, program, given)));
  const { env, withheld } = withholdCredentials(inherited, [...host.config.pass_env, ...passed, ...ownKeys]);
  const droppedKeys = dropped.filter((name) => isCredential(name, given[name] ?? ''));
  const missing = passed.filter((name) => !(name in given));
  const names = [...withheld, ...droppedKeys].sort();
  return { env, withheld: names, note: noteOn(names, missing, account) };
}
