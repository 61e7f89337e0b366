// Works out which credentials an agent needs, from the environment and from how the user has set the agent up.
import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Agent } from '../agents/agent.ts';
import type { Environment } from './environment.ts';
import { placeIn } from './sandbox/places.ts';

const MAX_SETTINGS_BYTES = 2 ** 20;

const isOn = (value = '') => !/^(|0|false|no|off)$/i.test(value);

/** The names and patterns of the credentials that an agent may inherit from `env`. */
export const credentialsOf = ({ credentials, credentialsWhen, passEnv }: Agent, env: Environment): string[] => [
  ...credentials,
  ...Object.entries(credentialsWhen).flatMap(([variable, more]) => (isOn(env[variable]) ? more : [])),
  ...passEnv,
];

async function settingsIn(path: string): Promise<string> {
  const facts = await stat(path).catch(() => undefined);
  if (!facts?.isFile() || facts.size > MAX_SETTINGS_BYTES) return '';
  return (await readFile(path, 'utf8').catch(() => '')).replace(/^[ \t]*(#|\/\/).*/gm, '');
}

function* matchesOf(pattern: RegExp, text: string): Generator<string> {
  for (let rest = text, match = pattern.exec(rest); match?.[0]; match = pattern.exec(rest)) {
    yield match[0];
    rest = rest.slice(match.index + match[0].length);
  }
}

/**
 * The credentials that the agent's command line and the user's own settings call for. A repository's settings are not
 * read, or any repository could ask for any secret. For that reason too, an agent in a sandbox, which may have written
 * its settings, gets only a known provider's credentials from them.
 */
export async function configuredCredentials(
  { settingsFiles, settingsRules }: Agent,
  env: Environment,
  { command, sandbox }: { command: string[]; sandbox: boolean },
): Promise<string[]> {
  const home = env.HOME || homedir();
  const files = settingsFiles.map((file) =>
    /^\$\w+$/.test(file) ? (env[file.slice(1)] ?? '') : join(placeIn(home, env, dirname(file)), basename(file)),
  );
  const text = [command.join('\n'), ...(await Promise.all(files.map(settingsIn)))].join('\n');
  return settingsRules.flatMap(({ pattern, credentials }) => {
    if (credentials) return pattern.test(text) ? credentials : [];
    return sandbox ? [] : [...matchesOf(pattern, text)].flatMap((match) => match.match(/\w+/g) ?? []);
  });
}
