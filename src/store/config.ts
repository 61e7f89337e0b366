import { readFile } from 'node:fs/promises';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';
import { type Config, configSchema } from './config-schema.ts';
import { codeOf, messageOf } from './errors.ts';
import { nearest } from './nearest.ts';
import { configText, lineOf } from './settings-text.ts';

export const defaultConfig: Config = configSchema.parse({});

type Table = Record<PropertyKey, unknown>;
type Issue = z.core.$ZodIssue;

/** The config is checked in rounds, since dropping a setting can make the table around it invalid. */
const MAX_ROUNDS = 20;

const ASKS_FOR_SANDBOX = /^[ \t]*sandbox[ \t]*=[ \t"']*(true|on|yes|1)\b/im;
const LIMITS_NETWORK = /^[ \t]*sandbox_network[ \t]*=(?![ \t"']*open\b)/im;

/** Never fails: a wrong setting is reported and left out, and a file that is not TOML gives `fallback`. */
export async function loadConfig(path: string, fallback: Config): Promise<{ config: Config; warnings: string[] }> {
  let text = '';
  // Nor must a mistake in this setting open the network.
  const network = () => LIMITS_NETWORK.test(text) && { sandbox_network: 'none' as const };
  const ignored = (place: string, why: string) => ({
    // A mistake elsewhere in the file must not switch the sandbox off.
    config: { ...fallback, ...(ASKS_FOR_SANDBOX.test(text) && { sandbox: true }), ...network() },
    warnings: [`${place}: ${why}. The file is ignored until it is mended.`],
  });
  let settings: Table;
  try {
    text = configText(await readFile(path));
    settings = parse(text);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { config: defaultConfig, warnings: [] };
    if (!(error instanceof TomlError)) return ignored(path, messageOf(error));
    const hint = /invalid value/i.test(error.message) ? ' (text goes in straight quotes: "C-a")' : '';
    return ignored(`${path}:${error.line}`, `${error.message.split('\n')[0]}${hint}`);
  }
  const warnings: string[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { data, error } = configSchema.safeParse(settings, { reportInput: true });
    if (data) return { config: { ...data, ...network() }, warnings };
    const unmended = error.issues.filter((issue) => !mend(settings, issue));
    for (const { keys, problem } of unmended.flatMap(faultsOf)) {
      warnings.push(`${path}:${lineOf(text, keys)}: ${keys.join('.')}: ${problem}`);
      leaveOut(settings, keys);
    }
  }
  return ignored(path, 'its settings cannot be read');
}

/**
 * Converts a value of the wrong type if its meaning is plain: `mouse = "off"`, `colours = 256`, `pass_env =
 * "NPM_TOKEN"`.
 */
function meaning(value: unknown, issue: Issue): unknown {
  if (typeof value === 'object' || value === undefined) return undefined;
  const word = `${value}`.trim().toLowerCase();
  if (issue.code === 'invalid_value') return issue.values.find((each) => String(each).toLowerCase() === word);
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.expected === 'number') return /^\d+$/.test(word) ? Number(word) : undefined;
  if (issue.expected === 'array') return typeof value === 'string' && !/[\s,]/.test(value) ? [value] : undefined;
  if (issue.expected !== 'boolean') return undefined;
  return /^(true|on|yes|1)$/.test(word) ? true : /^(false|off|no|0)$/.test(word) ? false : undefined;
}

function mend(settings: Table, issue: Issue): boolean {
  const table = issue.path.slice(0, -1).reduce<Table | undefined>((outer, key) => outer?.[key] as Table, settings);
  const key = issue.path.at(-1) ?? '';
  const meant = meaning(table?.[key], issue);
  if (!table || meant === undefined) return false;
  table[key] = meant;
  return true;
}

function faultsOf(issue: Issue): { keys: string[]; problem: string }[] {
  const inList = issue.path.findIndex((key) => typeof key !== 'string');
  const keys = issue.path.slice(0, inList < 0 ? undefined : inList).map(String);
  if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
    const meant = nearest(issue.input, issue.values.map(String));
    if (meant) return [{ keys, problem: `unknown value. Did you mean "${meant}"? It is ignored.` }];
  }
  if (issue.code !== 'unrecognized_keys' || inList >= 0)
    return [{ keys, problem: `${issue.message.replace(/^Invalid (input|option): |\.$/g, '')}. It is ignored.` }];
  return issue.keys.map((key) => ({ keys: [...keys, key], problem: `unknown setting.${adviceOn(key, keys)}` }));
}

function adviceOn(key: string, table: string[]): string {
  if (table.length > 0 && Object.hasOwn(configSchema.shape, key)) return ' It belongs above the first [table].';
  const meant = nearest(key, knownKeys(configSchema, table));
  return meant ? ` Did you mean "${meant}"?` : '';
}

function knownKeys(schema: unknown, path: string[]): string[] {
  if (schema instanceof z.ZodPipe) return knownKeys(schema.out, path);
  if (schema instanceof z.ZodRecord) return knownKeys(schema.valueType, path.slice(1));
  if (schema instanceof z.ZodObject) {
    return path[0] === undefined ? Object.keys(schema.shape) : knownKeys(schema.shape[path[0]], path.slice(1));
  }
  return schema instanceof z.ZodType && 'innerType' in schema.def ? knownKeys(schema.def.innerType, path) : [];
}

/** Removes the setting, or the nearest table around it if the fault is that it is missing. */
function leaveOut(table: Table, [key = '', ...rest]: string[]): void {
  const inner = table[key];
  if (rest[0] !== undefined && inner && typeof inner === 'object' && rest[0] in inner) leaveOut(inner as Table, rest);
  else delete table[key];
}
