// Which variables are credentials, by their name or by their value.
import type { Environment } from './environment.ts';

/** Whole words of a name, so that `TOKENIZERS_PARALLELISM` and `MAX_TOKENS` are none. */
const SECRET_WORD =
  /(^|_)([A-Z]*(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)|SECRETS|CREDENTIALS?|CREDS|(API|ACCESS|PRIVATE)_KEYS?)\d*(_|$)/;
const SECRET_ENDING =
  /(_(KEY|PAT|PASS|PWD|PW|AUTH|JWT|DSN|COOKIE|BEARER|WEBHOOK(_URL)?|CONNECTION_STRING)|^(SSHPASS|PAT|BW_SESSION))$|^OP_SESSION_/;
/** These say where a secret is or how it is used, or are the public half of one. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|DIRECTORY|STORE|HELPER|COMMAND|CMD|ENDPOINT|LIMIT|TTL|TIMEOUT|LENGTH|MS)$|^PASSWORD_STORE_|(PUBLIC|PUBLISHABLE|STARSHIP_SESSION)_KEY$/;

const SECRET_VALUES = [
  /:\/\/[^\s/:@]{0,256}:[^\s/@]{1,1024}@/,
  /[?&;](password|pwd|access_token|api_?key)=[^\s&;]/i,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  /(^|[\s/=:])(gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-ant-|sk-proj-|sk_live_)[\w-]{16}/,
  /\bauthorization[:=] ?(bearer|basic|token)\b/i,
];

export function isCredential(name: string, value: string): boolean {
  if (value === '') return false;
  const words = name.toUpperCase().replace(/[^A-Z\d]/g, '_');
  const byName = (SECRET_WORD.test(words) || SECRET_ENDING.test(words)) && !ABOUT_A_SECRET.test(words);
  return byName || SECRET_VALUES.some((pattern) => pattern.test(value));
}

/** In a pattern, `*` stands for any characters. */
export function matchesName(patterns: string[], name: string): boolean {
  const literal = (text: string) => text.replace(/\W/g, '\\$&');
  return patterns.some((pattern) => new RegExp(`^${pattern.split(/\*+/).map(literal).join('.*')}$`).test(name));
}

export function withholdCredentials(env: Environment, allowed: string[]): { env: Environment; withheld: string[] } {
  const withheld = Object.entries(env)
    .filter(([name, value]) => isCredential(name, value) && !matchesName(allowed, name))
    .map(([name]) => name);
  return { env: without(env, withheld), withheld: withheld.sort() };
}

export const without = (env: Environment, names: string[]): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
