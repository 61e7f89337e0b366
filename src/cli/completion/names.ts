// Names come from the saved state, which the host keeps current, so completion needs no host and changes no file.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { agentCatalogue } from '../../agents/catalogue.ts';
import { projectFormat } from '../../host/projects/saved-project.ts';
import { panesFormat } from '../../host/restore/saved-panes.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { defaultConfig, loadConfig } from '../../store/config.ts';
import { paths } from '../../store/paths.ts';
import type { Format } from '../../store/stored-file.ts';
import type { Suggestion } from './suggest.ts';

const peek = <Value>(path: string, { schema }: Format<Value>): Promise<Value | undefined> =>
  readFile(path, 'utf8')
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => undefined);

/** The project whose checkout or worktree is the nearest above the current directory. */
async function savedProject() {
  const here = `${process.cwd()}/`;
  const found = [];
  for (const name of await readdir(paths.projects).catch(() => [])) {
    const folder = join(paths.projects, name);
    const project = await peek(join(folder, 'project.json'), projectFormat);
    if (!project) continue;
    const places = [project.root, ...project.worktrees.map(({ path }) => path)];
    for (const place of places) if (here.startsWith(`${place}/`)) found.push({ folder, project, place });
  }
  return found.sort((a, b) => b.place.length - a.place.length)[0];
}

export async function savedNames(kinds: ('panes' | 'worktrees')[]): Promise<Suggestion[]> {
  const saved = await savedProject();
  if (!saved) return [];
  const { panes = [] } = (await peek(join(saved.folder, 'panes.json'), panesFormat)) ?? {};
  const all = {
    panes: panes.map(({ name, program }) => ({ word: name, description: visibleText(program.agent ?? 'pane') })),
    worktrees: saved.project.worktrees.map(({ name }) => ({ word: name, description: 'worktree' })),
  };
  return kinds
    .flatMap((kind) => all[kind])
    .filter(({ word }, index, list) => list.findIndex((other) => other.word === word) === index);
}

export async function agentNames(): Promise<Suggestion[]> {
  const { config } = await loadConfig(paths.config, defaultConfig);
  return [...agentCatalogue(config.agents).values()].map(({ name, title }) => ({
    word: name,
    description: visibleText(title),
  }));
}
