// What a new worktree needs before its program starts.
import { join } from 'node:path';
import type { Environment } from '../../../panes/environment.ts';
import { UserError } from '../../../store/errors.ts';
import { loadProjectConfig, type ProjectConfig, readProjectFile } from '../../../store/project-config.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Client } from '../../core/socket/client.ts';
import { impliedInstall } from './lockfiles.ts';
import { decisionsOf, isTrusted, notTrusted } from './trust.ts';

export interface SetupOrder {
  /** The client's, unfiltered. */
  env: Environment;
  /** False skips the command; true also accepts one that would only be offered. */
  setup?: boolean | undefined;
  /** Who asked. Only an attached one is asked questions. */
  client?: Client | undefined;
}

type CommandPlan =
  | { kind: 'none' }
  | { kind: 'untrusted'; command: string }
  | { kind: 'run'; command: string; stallSeconds: number }
  /** With no `lockfiles`, it is the project's own command. */
  | { kind: 'offer' | 'mention'; command: string; stallSeconds: number; lockfiles?: string };

export async function includePatterns({ root }: Project): Promise<string[]> {
  const lines = (await readProjectFile(join(root, '.worktreeinclude'))).split('\n');
  return lines.map((line) => line.replace(/(?<!\\)\s+$/, '')).filter((line) => line !== '' && !line.startsWith('#'));
}

export async function planCommand(
  { project, path }: Worktree,
  order: SetupOrder,
  hasWork: boolean,
): Promise<CommandPlan> {
  if (order.setup === false) return { kind: 'none' };
  const { setup, stall_seconds: stallSeconds } = (await loadProjectConfig(project.root)).config;
  if (setup) {
    // Written for an empty worktree, it may overwrite what no checkpoint holds, such as a `.env` or a database.
    if (hasWork && !order.setup) {
      return { kind: order.client && !order.client.attached ? 'mention' : 'offer', command: setup, stallSeconds };
    }
    return { kind: (await isTrusted(project, 'setup', setup)) ? 'run' : 'untrusted', command: setup, stallSeconds };
  }
  const install = setup === undefined && (await impliedInstall(path));
  if (!install) return { kind: 'none' };
  const standing = order.setup ? 'always' : (await decisionsOf(project)).install;
  if (standing === 'never') return { kind: 'none' };
  return {
    ...install,
    stallSeconds,
    kind: standing === 'always' ? 'run' : order.client?.attached ? 'offer' : 'mention',
  };
}

/** Refuses, before anything is made, a set-up that is known not to get through. */
export async function configForNewWorktree(project: Project, { setup, client }: SetupOrder): Promise<ProjectConfig> {
  const { config, warnings } = await loadProjectConfig(project.root);
  for (const text of warnings) client?.send('notice', { text, tone: 'warning' });
  await includePatterns(project);
  if (setup === false || client?.attached || !config.setup || (await isTrusted(project, 'setup', config.setup)))
    return config;
  throw new UserError(`${notTrusted('setup', config.setup)} To start without it, add --no-setup.`);
}
