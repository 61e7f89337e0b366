// Which hooks git would run in a checkout. Git itself runs none for canopy, which starts those that may run by name.
import { readdir, readFile, stat } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { olderThan } from './objects.ts';
import type { Git } from './runner.ts';
import { type ConfigEntry, HOOK_EVENT, programId } from './settings.ts';

export interface Hook {
  event: string;
  /** `lfs` is a file as `git lfs install` writes it. canopy calls Git LFS in its place. */
  source: 'config' | 'file' | 'lfs';
  /** The command line, or the file's path. */
  command: string;
  /** The id that has to be trusted, or null for a hook of the user's own. */
  id: string | null;
}

const LFS_HOOK =
  /^#!\/bin\/sh\n(?:command -v git-lfs >\/dev\/null 2>&1 \|\| \{ [^{}\n]*; exit 2; \}\n)?git lfs ([a-z-]+) "\$@"\s*$/;

const lastEntry = (git: Git, name: string): ConfigEntry | undefined => git.config.findLast(({ key }) => key === name);

/** In the order in which git runs them. `root` is the main checkout, whose copy of a hook is the one that runs. */
export async function hooksOf(git: Git, root: string, home = '~'): Promise<Hook[]> {
  const [configured, files] = await Promise.all([configuredHooks(git), hookFiles(git, root, home)]);
  return [...configured, ...files];
}

async function configuredHooks(git: Git): Promise<Hook[]> {
  let pairs: { name: string; event: string }[] = [];
  for (const { key, value: event } of git.config) {
    const name = HOOK_EVENT.exec(key)?.[1];
    if (name === undefined) continue;
    // An empty event clears the hook's list, and one that is repeated moves to the end.
    pairs = pairs.filter((pair) => pair.name !== name || (event !== '' && pair.event !== event));
    if (event !== '') pairs.push({ name, event });
  }
  if (pairs.length === 0 || (await olderThan(git, 54))) return [];
  const isOff = (name: string) => /^(false|no|off|0)$/i.test(lastEntry(git, `hook.${name}.enabled`)?.value ?? '');
  return pairs.flatMap(({ name, event }) => {
    const command = lastEntry(git, `hook.${name}.command`);
    if (!command || isOff(name) || isOff(event)) return [];
    const id = command.fromRepository ? programId(`${event} ${command.key}`, command.value) : null;
    return { event, source: 'config', command: command.value, id };
  });
}

async function hookFiles(git: Git, root: string, home: string): Promise<Hook[]> {
  const setting = lastEntry(git, 'core.hookspath');
  if (!setting?.value) return hooksIn(join(git.directories.common, 'hooks'));
  const folder = setting.value.startsWith('~/') ? home + setting.value.slice(1) : setting.value;
  if (isAbsolute(folder)) {
    const hooks = await hooksIn(folder);
    return setting.fromRepository ? hooks : hooks.map((hook) => ({ ...hook, id: null }));
  }
  // The main checkout may be on a branch that lacks a hook which the worktree has.
  const [main, own] = await Promise.all([hooksIn(resolve(root, folder)), hooksIn(resolve(git.path, folder))]);
  return [...main, ...own.filter(({ event }) => !main.some((hook) => hook.event === event))];
}

async function hooksIn(directory: string): Promise<Hook[]> {
  const hooks: Hook[] = [];
  for (const event of (await readdir(directory).catch(() => [])).sort()) {
    const command = join(directory, event);
    const stats = await stat(command).catch(() => null);
    if (event.includes('.') || !stats?.isFile() || !(stats.mode & 0o111)) continue;
    const content = await readFile(command);
    if (LFS_HOOK.exec(content.toString())?.[1] === event) hooks.push({ event, source: 'lfs', command, id: null });
    else hooks.push({ event, source: 'file', command, id: programId(event, content) });
  }
  return hooks;
}
