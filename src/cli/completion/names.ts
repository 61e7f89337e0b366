// Names come from the saved state, which the host keeps current, so completion needs no host and changes no file.

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { agentCatalogue } from '../../agents/catalogue.ts';
import type { Suggestion } from '../../commands/suggest.ts';
import { panesFormat } from '../../host/core/projects/saved-panes.ts';
import { keyOf, projectFormat } from '../../host/core/projects/saved-project.ts';
import { defaultConfig, loadConfig } from '../../store/config.ts';
import { paths } from '../../store/paths.ts';
import type { Format } from '../../store/stored-file.ts';
import { visibleText } from '../../terminal/visible-text.ts';

const peek = <Value>(path: string, { schema }: Pick<Format<Value>, 'schema'>): Promise<Value | undefined> =>
  readFile(path, 'utf8')
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => undefined);

/** Finds the project whose checkout or worktree is the nearest above the current directory. */
async function savedProject() {
  const here = `${process.cwd()}/`;
  const found = [];
  for (const name of await readdir(paths.projects).catch(() => [])) {
    const folder = join(paths.projects, name);
    const project = await peek(join(folder, 'project.json'), projectFormat);
    if (!project) continue;
    const places = [project.root, project.standIn ?? project.root, ...project.worktrees.map(({ path }) => path)];
    for (const place of places) if (here.startsWith(`${place}/`)) found.push({ folder, project, place });
  }
  const [nearest] = found.sort((a, b) => b.place.length - a.place.length);
  return nearest && { ...nearest, panes: (await peek(join(nearest.folder, 'panes.json'), panesFormat))?.panes ?? [] };
}

export async function savedNames(kind: 'panes' | 'worktrees'): Promise<Suggestion[]> {
  const saved = await savedProject();
  if (!saved) return [];
  const all = {
    panes: saved.panes.map(({ name, program }) => ({ word: name, description: visibleText(program.agent ?? 'pane') })),
    worktrees: saved.project.worktrees.map(({ name }) => ({ word: name, description: 'worktree' })),
  };
  return all[kind];
}

/** Completion reads only the names in removed.json. */
const removals = { schema: z.object({ removed: z.array(z.object({ worktree: z.object({ name: z.string() }) })) }) };

export async function removedNames(): Promise<Suggestion[]> {
  const saved = await savedProject();
  const { removed = [] } = (saved && (await peek(join(saved.folder, 'removed.json'), removals))) ?? {};
  return [...new Set(removed.map(({ worktree }) => worktree.name))].map((word) => ({ word, description: 'removed' }));
}

/** Lists the checkpoints of the worktree that `target` names, or that holds the pane of that name or id. */
export async function checkpointIds(target: string | undefined): Promise<Suggestion[]> {
  const saved = await savedProject();
  if (!saved) return [];
  const wanted = saved.panes.find(({ id, name }) => name === target || id === target)?.worktree ?? target;
  const { root, worktrees } = saved.project;
  const worktree = worktrees.find(({ name }) => name === wanted);
  if (!worktree) return [];
  const [{ readCheckpoints }, { Git }] = await Promise.all([
    import('../../worktree/checkpoints/checkpoints.ts'),
    import('../../worktree/git/runner.ts'),
  ]);
  const { all } = await Git.open({ path: root, env: process.env as Record<string, string> })
    .then((git) => readCheckpoints(git, keyOf(worktree)))
    .catch(() => ({ all: [] }));
  return all.map(({ id, label }) => ({ word: id, description: visibleText(label) }));
}

export async function agentNames(): Promise<Suggestion[]> {
  const { config } = await loadConfig(paths.config, defaultConfig);
  const agents = [...agentCatalogue(config.agents).values()];
  return agents.map(({ name, title }) => ({ word: name, description: visibleText(title) }));
}
