// The files in which a repository tells canopy about itself. They are only ever read from its main checkout.
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';
import { codeOf, messageOf, UserError } from './errors.ts';
import { nearest } from './nearest.ts';
import { decodeSettings, lineOf } from './settings-text.ts';

const MAX_BYTES = 64 * 1024;

export const PROJECT_COMMANDS = ['setup', 'check', 'teardown'] as const;
export type ProjectCommand = (typeof PROJECT_COMMANDS)[number];

const command = z
  .string('expected a shell command in quotes, such as "npm ci && npm run build"')
  .regex(/^[^\0]*$/, 'a command cannot hold a NUL character')
  .trim()
  .optional();

const schema = z.object({
  setup: command,
  check: command,
  teardown: command,
  base: z.string('expected a branch name in quotes, such as "main"').trim().optional(),
  stall_seconds: z.number('expected a number of seconds, such as 180').positive().max(86_400).default(180),
});

export type ProjectConfig = z.infer<typeof schema>;

/** Returns the file's text with LF line ends, or '' if there is no such file. */
export async function readProjectFile(path: string): Promise<string> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1024} KB`);
    return decodeSettings(await readFile(path)).replace(/\r+\n?/g, '\n');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw new UserError(`Cannot read ${path} (${messageOf(error)}). Mend it, or remove it.`);
  }
}

/** Throws on a wrong value, since going on without it would skip a step or start from the wrong branch. */
export async function loadProjectConfig(root: string): Promise<{ config: ProjectConfig; warnings: string[] }> {
  const path = join(root, '.canopy.toml');
  const text = await readProjectFile(path);
  const settings = parseToml(path, text);
  const place = (key: string) => `${path}:${lineOf(text, [key])}: ${key}`;
  const { data, error } = schema.safeParse(settings);
  if (error)
    throw new UserError(error.issues.map((issue) => `${place(String(issue.path[0]))}: ${issue.message}.`).join('\n'));
  const known = Object.keys(schema.shape);
  const warnings = Object.keys(settings)
    .filter((key) => !known.includes(key))
    .map((key) => {
      const meant = nearest(key, known);
      const advice = meant ? `Did you mean "${meant}"?` : `The settings, all at the top level: ${known.join(', ')}.`;
      return `${place(key)}: unknown setting, ignored. ${advice}`;
    });
  return { config: data, warnings };
}

function parseToml(path: string, text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0];
    const remedy = /[^\S \t]/.test(text.split('\n')[error.line - 1] ?? '')
      ? 'The line has a no-break or other special space: retype its spaces'
      : 'Write each setting as name = "value", in straight quotes';
    throw new UserError(`${path}:${error.line}: ${cause}. ${remedy}.`);
  }
}
