// Which variables are credentials, by their name or by their value.
import type { Environment } from './environment.ts';

/** Whole words of a name, so that `TOKENIZERS_PARALLELISM` and `MAX_TOKENS` are none. */
const SECRET_WORD =
  /(^|_)([A-Z]*(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)|SECRETS|CREDENTIALS?|CREDS|(API|ACCESS|PRIVATE)_KEYS?)\d*(_|$)/;
const SECRET_ENDING =
  /(_(KEY|PAT|PASS|PWD|PW|AUTH|JWT|DSN|COOKIE|BEARER|WEBHOOK(_URL)?|CONNECTION_STRING|AUTH_CONFIG)|^(SSHPASS|PAT|BW_SESSION))$|^OP_SESSION_/;
/** These say where a secret is or how it is used, or are the public half of one. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|DIRECTORY|STORE|HELPER|COMMAND|CMD|ENDPOINT|LIMIT|TTL|TIMEOUT|LENGTH|MS|EXPIRATION|(FULL|RELATIVE)_URI|TOKEN_UR[IL])$|^AZURE_TOKEN_CREDENTIALS$|^PASSWORD_STORE_|(PUBLIC|PUBLISHABLE|STARSHIP_SESSION)_KEY$/;

const SECRET_VALUES = [
  /:\/\/[^\s/:@]{0,256}:[^\s/@]{1,1024}@/,
  /https?:\/\/(?=[\w-]{0,255}\d)[\w-]{16,256}:?@/,
  /[?&;](password|pwd|access_token|api_?key)=[^\s&;]/i,
  /(^|[\s;])(password ?= ?[^\s;$"]|pwd=[^\s;$"/])/i,
  /"auths"\s*:.*"(auth|password|identitytoken)"\s*:/s,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  /(^|[\s/=:])(gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-ant-|sk-proj-|sk_live_)[\w-]{16}/,
  /\bauthorization[:=] ?(bearer|basic|token)\b/i,
];

/** A switch such as `CLAUDE_CODE_SKIP_BEDROCK_AUTH=1` is named after a secret, but holds none. */
const isSwitch = (words: string, value: string) =>
  /(^|_)(SKIP|USE|NO|DISABLE|ENABLE|FORCE|REQUIRE|ALLOW)_|_(AUTH|ENABLED|DISABLED)$/.test(words) &&
  /^([01]|true|false|yes|no|on|off)$/i.test(value);

/** A key in base64 may begin with a slash too, so a path needs a dot or one of the usual folders. */
const isKeyFile = (words: string, value: string) =>
  /(CLIENT|SSH|SSL|TLS)_KEY$/.test(words) && /^(~?\/.*\.|\.\.?\/|\/(etc|home|Users|run|var|opt|tmp)\/)/.test(value);

const isSecretHeader = (words: string, value: string) =>
  /_HEADERS$/.test(words) && /(key|token|secret|auth|authorization|honeycomb-team|dsn)"?\s*[:=]/i.test(value);

/** Bundler names a login after its host, with `__` for each dot. Its other settings have dots too. */
const isBundlerLogin = (words: string, value: string) =>
  /^BUNDLE_(?!(BUILD|LOCAL|MIRROR|GEM)__)\w+__/.test(words) && /^([^\s:/]+:[^\s/]\S*|[\w-]{16,})$/.test(value);

const wordsOf = (name: string) => name.toUpperCase().replace(/[^A-Z\d]/g, '_');

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return (SECRET_WORD.test(words) || SECRET_ENDING.test(words)) && !ABOUT_A_SECRET.test(words);
}

export function isCredential(name: string, value: string): boolean {
  const words = wordsOf(name);
  if (value === '' || isSwitch(words, value) || isKeyFile(words, value)) return false;
  return (
    isSecretName(name) ||
    isSecretHeader(words, value) ||
    isBundlerLogin(words, value) ||
    SECRET_VALUES.some((pattern) => pattern.test(value))
  );
}

/** In a pattern, `*` stands for any characters. */
export function matchesName(patterns: string[], name: string): boolean {
  const literal = (text: string) => text.replace(/\W/g, '\\$&');
  return patterns.some((pattern) => new RegExp(`^${pattern.split(/\*+/).map(literal).join('.*')}$`).test(name));
}

/** Behind a proxy nothing reaches the network without these, so they pass even with a password in them. */
const PROXY = /^(npm_config_|yarn_|global_agent_)?((https?|all|ftp|grpc|wss?)_)?proxy$/i;

/** Each of these sets works only as a whole. With a part of one, a program fails where it would have used a login. */
const SETS = [
  /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|(SESSION|SECURITY)_TOKEN|CREDENTIAL_EXPIRATION)$/,
  /^AWS_CONTAINER_(CREDENTIALS_FULL_URI|AUTHORIZATION_TOKEN)$/,
  /^AZURE_(CLIENT_(ID|SECRET|CERTIFICATE_(PATH|PASSWORD))|TENANT_ID|USERNAME|PASSWORD)$/,
  /^ARM_CLIENT_(ID|SECRET)$/,
  /^CLAUDE_CODE_CLIENT_(CERT|KEY|KEY_PASSPHRASE)$/,
];

/** Stands in for both the key and the value of a withheld git setting. */
export const BLANK_GIT_SETTING = 'canopy.withheld';
const GIT_SETTING = /^GIT_CONFIG_(?:KEY|VALUE)_(\d+)$/;

/** Returns the names in `env` that only work together with `name`, which is one of them. */
function setOf(name: string, env: Environment): string[] {
  const index = GIT_SETTING.exec(name)?.[1];
  if (index) return [`GIT_CONFIG_KEY_${index}`, `GIT_CONFIG_VALUE_${index}`];
  const set = SETS.find((pattern) => pattern.test(name));
  return set ? Object.keys(env).filter((other) => set.test(other)) : [name];
}

/** What direnv and mise keep in order to undo their variables. It holds an encoded copy of each secret. */
export const LOADER_STATE = /^(DIRENV_(DIR|FILE|DIFF|WATCHES)|__MISE_(DIFF|SESSION|WATCH))$/;

/** To allow one secret of a set allows the set, and to withhold one withholds the set. */
export function withholdCredentials(env: Environment, allowed: string[]): { env: Environment; withheld: string[] } {
  const secret = Object.keys(env).filter((name) => isCredential(name, env[name] ?? '') && !PROXY.test(name));
  const isAllowed = (name: string) => matchesName(allowed, name);
  const sets = secret
    .map((name) => setOf(name, env))
    .filter((set) => !set.some((name) => secret.includes(name) && isAllowed(name)));
  const withheld = [...new Set(sets.flat())].filter((name) => !isAllowed(name)).sort();
  // Git refuses to run if one of the settings that GIT_CONFIG_COUNT promises is missing.
  const blanks = withheld.filter((name) => GIT_SETTING.test(name)).map((name) => [name, BLANK_GIT_SETTING]);
  const state = Object.keys(env).filter((name) => LOADER_STATE.test(name) && !isAllowed(name));
  return { env: { ...without(env, [...withheld, ...state]), ...Object.fromEntries(blanks) }, withheld };
}

/** Whether git, or a forge's command such as `gh`, may sign in with this withheld variable. */
export const isGitToken = (name: string): boolean =>
  /^(GH|GITHUB|GITLAB|GLAB|GITEA|BITBUCKET|GIT)_(\w+_)?(TOKEN|PAT|PASSWORD)$|^GIT_CONFIG_/.test(name);

export const gitTokenAdvice = (names: string[], configFile: string): string =>
  `canopy withholds ${names.join(', ')}, so gh or git may not be able to sign in from a pane. ` +
  `To allow it, put pass_env = ${JSON.stringify(names)} at the top of ${configFile}, ` +
  `or start one pane with ${names.map((name) => `--env ${name}`).join(' ')}.`;

export const without = (env: Environment, names: string[]): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
