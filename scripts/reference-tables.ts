// The key, command and config tables as Markdown.
import { z } from 'zod';
import { ACTIONS, CLI_COMMANDS, type CliCommand, GROUPS } from '../src/commands/index.ts';
import { keysLabel } from '../src/commands/keymap.ts';
import { descriptionOf, usageOf } from '../src/commands/usage.ts';
import { configSchema } from '../src/store/config-schema.ts';
import { ROLES } from '../src/terminal/themes.ts';
import { modeSections } from '../src/tui/features/help/index.ts';

const code = (text: string) => (text ? `\`${text}\`` : '');
const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
const table = (heading: string[], rows: string[][]) => [heading, heading.map(() => '---'), ...rows].map(row).join('');

function keys(): string {
  const groups = GROUPS.map((group) => {
    const actions = ACTIONS.filter((action) => action.group === group);
    const rows = actions.map(({ keys, name, help }) => [code(keysLabel(keys)), code(name), help]);
    return `## ${group}\n\n${table(['Key', 'Action', 'Does'], rows)}`;
  });
  const modes = modeSections.map(
    ({ title, keys }) =>
      `## ${title}\n\n${table(
        ['Key', 'Does'],
        keys.map(([key, does]) => [code(key), does]),
      )}`,
  );
  return [...groups, ...modes].join('\n');
}

function command(record: CliCommand): string {
  const { name, options = [], examples, keys = [] } = record;
  const key = keys.length > 0 ? ` In the interface: ${code(`C-b ${keysLabel(keys)}`)}.` : '';
  const rows = options.map(({ flags, help }) => [code(flags), help]);
  return [
    `### ${code([name, ...usageOf(record)].join(' '))}\n`,
    `${descriptionOf(record)}.${key}\n`,
    ...(rows.length > 0 ? [table(['Option', 'Meaning'], rows)] : []),
    `\`\`\`sh\n${examples.join('\n')}\n\`\`\`\n`,
  ].join('\n');
}

function commands(): string {
  return GROUPS.flatMap((title) => {
    const records = CLI_COMMANDS.filter(({ group }) => group === title);
    return records.length > 0 ? [`## ${title}\n`, ...records.map(command)] : [];
  }).join('\n');
}

function settings(schema: z.ZodObject, prefix = ''): string[][] {
  return Object.entries(schema.shape).flatMap(([key, field]) => {
    const inner = field instanceof z.ZodPrefault || field instanceof z.ZodDefault ? field.unwrap() : field;
    if (inner instanceof z.ZodObject) return settings(inner, `${prefix}${key}.`);
    const fallback = JSON.stringify(field.parse(undefined));
    return [[code(prefix + key), fallback === '{}' ? '' : code(fallback), field.description ?? '']];
  });
}

export const REFERENCES = {
  'docs/keys.md': keys(),
  'docs/commands.md': commands(),
  'docs/config.md': table(['Setting', 'Default', 'Meaning'], settings(configSchema)),
  'docs/looks.md': table(
    ['Role', 'Colours'],
    Object.entries(ROLES).map(([role, help]) => [code(role), help]),
  ),
};
