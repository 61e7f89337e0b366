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
export type ProjectCommand = (typeof PROJECT_COMMANDS)[number] | `panes.${string}`;

/** A worktree has ten ports, and the first is its agent's. */
export const MAX_SERVICES = 9;

const command = z
  .string('expected a shell command in quotes, such as "npm ci && npm run build"')
  .regex(/^[^\0]*$/, 'a command cannot hold a NUL character')
  .trim();

const service = z.strictObject(
  {
    name: z
      .string('expected a name in quotes, such as "web"')
      .regex(
        /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:-]{0,31}$/u,
        'a name is up to 32 letters, digits and dashes, such as "web"',
      ),
    command: command.min(1, 'expected a shell command, such as "npm run dev"'),
  },
  'expected a table with a name and a command',
);

export type Service = z.infer<typeof service>;

const services = z
  .array(service, 'write each pane under a [[panes]] line, with two pairs of brackets')
  .max(MAX_SERVICES, `there can be ${MAX_SERVICES} at most, as each gets one of the worktree's ports`)
  .superRefine((all, context) => {
    const again = all.findIndex(({ name }, place) => all.findIndex((other) => other.name === name) < place);
    if (again >= 0) context.addIssue({ code: 'custom', path: [again, 'name'], message: 'another pane has this name' });
  });

const schema = z.object({
  setup: command.optional(),
  check: command.optional(),
  teardown: command.optional(),
  panes: services.default([]),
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
  if (error) throw new UserError(error.issues.map((issue) => `${path}:${faultIn(text, issue)}`).join('\n'));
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

/** Returns the line, the setting and what is wrong with it. */
function faultIn(text: string, issue: z.core.$ZodIssue): string {
  const stray = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  const [top = '', place, inner = stray] = issue.path;
  const keys = [top, inner].filter((key) => typeof key === 'string');
  const lines = text.split('\n');
  const headers = lines.flatMap((line, index) => (/^\s*\[\[\s*panes\s*\]\]/.test(line) ? index : []));
  const [from, to] = typeof place === 'number' ? headers.slice(place) : [];
  const line = from === undefined ? lineOf(text, keys) : from + lineOf(lines.slice(from, to).join('\n'), keys);
  const start = `${line}: ${keys.join('.')}`;
  if (stray === undefined) return `${start}: ${issue.message}.`;
  if (Object.hasOwn(schema.shape, stray)) return `${start}: it belongs above the first [[panes]].`;
  const meant = nearest(stray, Object.keys(service.shape));
  return `${start}: unknown setting. ${meant ? `Did you mean "${meant}"?` : 'A pane has a name and a command.'}`;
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
