// What the user has allowed each repository to run.

import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { TrustItem } from '../../../protocol/project-setup.ts';
import { UserError } from '../../../store/errors.ts';
import { loadProjectConfig, PROJECT_COMMANDS, type ProjectCommand } from '../../../store/project-config.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Project } from '../../core/projects/project.ts';

const schema = z.object({
  approved: z.array(z.string()),
  /** The standing answer to the offer of a lockfile's install. */
  install: z.enum(['ask', 'always', 'never']),
});

type Decisions = z.infer<typeof schema>;

const UNDECIDED: Decisions = { approved: [], install: 'ask' };

const storeOf = stateFor(async (project: Project) => {
  const file = project.storedFile('trust.json', { version: 1, schema });
  const decisions = (await file.load()) ?? UNDECIDED;
  project.trusted = decisions.approved;
  return { file, decisions };
});

export const decisionsOf = async (project: Project): Promise<Decisions> => (await storeOf(project)).decisions;

export async function decide(project: Project, change: Partial<Decisions>): Promise<void> {
  const store = await storeOf(project);
  store.decisions = { ...store.decisions, ...change };
  project.trusted = store.decisions.approved;
  await store.file.save(store.decisions);
}

const commandId = (name: ProjectCommand, command: string): string =>
  createHash('sha256').update(`.canopy.toml\0${name}\0${command}`).digest('hex');

export const isTrusted = async (project: Project, name: ProjectCommand, command: string): Promise<boolean> =>
  (await decisionsOf(project)).approved.includes(commandId(name, command));

export const notTrusted = (name: ProjectCommand, command: string): string =>
  `This repository's ${name} command is new or has changed, and has not been approved: ${command}\nReview and approve it with "canopy trust".`;

type Listing = { items: TrustItem[]; warnings: string[] };

/** In a bare repository, settings may come from several of the user's checkouts. */
export async function trustItems(project: Project): Promise<Listing> {
  const checkouts = [project, ...project.worktrees].map(({ checkout }) => checkout);
  const distinct = new Set([project.visited ?? project.checkout, ...checkouts]);
  const all = await Promise.all([...distinct].map((checkout) => itemsFrom(project, checkout)));
  const items = new Map(all.flatMap((each) => each.items).map((item) => [item.id, item]));
  return { items: [...items.values()], warnings: all.flatMap(({ warnings }) => warnings) };
}

async function itemsFrom(project: Project, checkout: string): Promise<Listing> {
  const { root, isRepository } = project;
  const { config, warnings } = await loadProjectConfig(checkout);
  const named = [
    ...PROJECT_COMMANDS.map((name) => ({ name, command: config[name] })),
    ...config.panes.map(({ name, command }) => ({ name: `panes.${name}` as const, command })),
  ];
  const commands = named.flatMap(({ name, command }) =>
    command ? { id: commandId(name, command), kind: 'command' as const, name, command } : [],
  );
  const worktrees = project.worktrees.filter((each) => each.checkout === checkout).map(({ path }) => path);
  const programs = isRepository ? await project.git('repositoryPrograms', { root, checkout, worktrees }) : [];
  const { approved } = await decisionsOf(project);
  const items = [...commands, ...programs].map((item) => ({ ...item, trusted: approved.includes(item.id) }));
  return { items, warnings };
}

/** `shown` are the ids that the user saw. Whatever was approved before and has since gone is forgotten. */
export async function approve(project: Project, shown: string[]): Promise<void> {
  const { items } = await trustItems(project);
  if (items.some(({ id, trusted }) => !trusted && !shown.includes(id)))
    throw new UserError('The commands changed after they were shown, so nothing was approved. Look at them again.');
  await decide(project, { approved: items.map(({ id }) => id) });
}

export const revoke = (project: Project): Promise<void> => decide(project, UNDECIDED);

export const STRANGERS_CODE = "This worktree holds a stranger's code, from a fork.";

export const notAccepted = ({ name }: { name: string }): string =>
  `${STRANGERS_CODE} Once you have read it, "canopy new --in ${name} --setup" sets it up and allows the project's commands there.`;
