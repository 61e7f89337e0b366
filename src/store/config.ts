import { readFile } from 'node:fs/promises';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';
import { type Config, configSchema } from './config-schema.ts';
import { nearest } from './nearest.ts';
import { codeOf, messageOf } from './refusal.ts';
import { decodeSettings, lineOf } from './settings-text.ts';

export const defaultConfig: Config = configSchema.parse({});

type Table = Record<PropertyKey, unknown>;

/** Never fails: a wrong setting is reported and left out, and a file that is not TOML gives `fallback`. */
export async function loadConfig(path: string, fallback: Config): Promise<{ config: Config; warnings: string[] }> {
  let text: string;
  let settings: Table;
  try {
    text = decodeSettings(await readFile(path));
    settings = parse(text);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { config: defaultConfig, warnings: [] };
    const place = error instanceof TomlError ? `${path}:${error.line}` : path;
    return {
      config: fallback,
      warnings: [`${place}: ${messageOf(error).split('\n')[0]}. The file is ignored until it is mended.`],
    };
  }
  const warnings: string[] = [];
  for (;;) {
    const { data, error } = configSchema.safeParse(settings);
    if (data) return { config: data, warnings };
    for (const { keys, problem } of error.issues.flatMap(faultsOf)) {
      warnings.push(`${path}:${lineOf(text, keys)}: ${keys.join('.')}: ${problem}`);
      leaveOut(settings, keys);
    }
  }
}

function faultsOf(issue: z.core.$ZodIssue): { keys: string[]; problem: string }[] {
  const inList = issue.path.findIndex((key) => typeof key !== 'string');
  const keys = issue.path.slice(0, inList < 0 ? undefined : inList).map(String);
  if (issue.code !== 'unrecognized_keys' || inList >= 0) return [{ keys, problem: `${issue.message}. It is ignored.` }];
  return issue.keys.map((key) => {
    const meant = nearest(key, knownKeys(configSchema, keys));
    return { keys: [...keys, key], problem: `unknown setting.${meant ? ` Did you mean "${meant}"?` : ''}` };
  });
}

function knownKeys(schema: unknown, path: string[]): string[] {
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
