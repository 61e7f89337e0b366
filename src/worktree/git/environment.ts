import { delimiter, isAbsolute } from 'node:path';

export type Environment = Record<string, string>;

/** Git variables that describe the user. All others could point git at another repository, index or output. */
const USERS_OWN =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|ATTR_NOSYSTEM|EXEC_PATH|ASKPASS|CEILING_DIRECTORIES|DISCOVERY_ACROSS_FILESYSTEM|(AUTHOR|COMMITTER|SSL|LFS)_\w+|SSH\w*)$/;

export function gitEnvironment(client: Environment): Environment {
  const kept = Object.entries(client).filter(([name]) => !name.startsWith('GIT_') || USERS_OWN.test(name));
  // A relative entry would find a `git` that the repository brought along.
  const searchPath = (client.PATH ?? '').split(delimiter).filter(isAbsolute);
  return {
    ...Object.fromEntries(kept),
    PATH: searchPath.join(delimiter) || '/usr/bin:/bin',
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_NO_LAZY_FETCH: '1',
    // Allows no transport, whatever the config says: this also stops lazy fetches where git predates the line above.
    GIT_ALLOW_PROTOCOL: '',
  };
}

/** For what runs on the user's terminal. The transports left out are those for which a config can name a program. */
export function mayPrompt({ GIT_TERMINAL_PROMPT, LC_ALL, ...env }: Environment): Environment {
  return { ...env, GIT_ALLOW_PROTOCOL: 'file:http:https:ssh' };
}
