// From a client's environment to a program's: the account first, then the filter on credentials.
import { BELONGINGS, keysOf } from '../../../agents/belongings.ts';
import { programName } from '../../../agents/recognise.ts';
import { existingHome } from '../../../panes/accounts/accounts.ts';
import { LEADING_BACK } from '../../../panes/accounts/environment.ts';
import { furnish } from '../../../panes/accounts/furnish.ts';
import { isCredential, matchesName, withholdCredentials, without } from '../../../panes/credentials.ts';
import type { Environment } from '../../../panes/environment.ts';
import type { Host } from '../host.ts';
import type { Program } from './program.ts';

const MAX_NAMES_SHOWN = 20;

/** The built-in agent that it is, or that its command runs: `[agents.opus] command = "claude --model opus"` is Claude. */
export function builtInAgent(host: Host, { agent, command }: Program): string | undefined {
  const line = agent === null ? command : (host.agents.get(agent)?.command ?? []);
  return [agent ?? '', programName(line)].find((name) => BELONGINGS.has(name));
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
  const known = BELONGINGS.get(builtInAgent(host, program) ?? '');
  const ownKeys = [
    ...(known ? keysOf(known, given) : []),
    ...(host.config.agents[program.agent ?? '']?.pass_env ?? []),
  ];
  let inherited = given;
  let dropped: string[] = [];
  if (account !== undefined) {
    const home = await existingHome(account);
    await furnish(home, given);
    const leadsBack = (name: string) => LEADING_BACK.includes(name) || matchesName(ownKeys, name);
    dropped = Object.keys(given).filter((name) => leadsBack(name) && !passed.includes(name));
    inherited = { ...without(given, dropped), HOME: home, CANOPY_ACCOUNT: account };
  }
  const { env, withheld } = withholdCredentials(inherited, [...host.config.pass_env, ...passed, ...ownKeys]);
  const droppedKeys = dropped.filter((name) => isCredential(name, given[name] ?? ''));
  const missing = passed.filter((name) => !(name in given));
  return { env, note: noteOn([...withheld, ...droppedKeys].sort(), missing, account) };
}
