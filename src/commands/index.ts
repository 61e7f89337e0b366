// The one table of commands. The CLI's parser and help, the keys, the palette, completions and the references come from it.
import type { Command } from './command.ts';
import { AGENTS } from './groups/agents.ts';
import { LAYOUT, TABS } from './groups/layout.ts';
import { OTHER } from './groups/other.ts';
import { PANES } from './groups/panes.ts';
import { REVIEW } from './groups/review.ts';
import { WORKTREES } from './groups/worktrees.ts';

const TABLE = {
  Agents: AGENTS,
  Review: REVIEW,
  Worktrees: WORKTREES,
  Panes: PANES,
  Layout: LAYOUT,
  'Tabs and projects': TABS,
  Other: OTHER,
};

export type Group = keyof typeof TABLE;
/** The union of the records' exact types, from which the handlers' types are worked out. */
export type Entry = (typeof TABLE)[Group][number];

type ActionNameOf<Each> = Each extends { action: infer Name } ? Name : Each extends { name: infer Name } ? Name : never;
export type ActionName = ActionNameOf<Extract<Entry, { keys: unknown }>>;
export type ActionEntry<Name> = Extract<Entry, { action: Name } | { name: Name; keys: unknown }>;
export type CliName<In extends Group = Group> = Extract<(typeof TABLE)[In][number], { examples: unknown }>['name'];
/** The groups that have a command of the CLI. */
export type CliGroup = { [Each in Group]: [CliName<Each>] extends [never] ? never : Each }[Group];

export type CliCommand = Command & { name: CliName; group: CliGroup; examples: readonly string[] };
/** A command as the interface knows it, under its action's name. */
export type Action = Command & { name: ActionName; group: Group; keys: readonly string[] };

export const GROUPS = Object.keys(TABLE) as Group[];

export const COMMANDS = GROUPS.flatMap((group) => TABLE[group].map((command: Command) => ({ ...command, group })));

export const CLI_COMMANDS = COMMANDS.filter((command): command is CliCommand => command.examples !== undefined);

export const ACTIONS = COMMANDS.filter(({ keys }) => keys).map(
  (command) => ({ ...command, name: command.action ?? command.name }) as Action,
);
