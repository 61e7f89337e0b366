// Finds a running agent's processes, and the files that its config describes. This runs in the worker.
import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { forwardsArguments, programName } from '../agents/recognise.ts';
import type { Environment } from './environment.ts';
import { environmentOf, pathsIn } from './processes/process-facts.ts';
import { treeProcesses } from './processes/trees.ts';

export interface RunningAgent {
  /** The pane's process. */
  root: number;
  programNames: string[];
  /** The environment that the pane was started with. */
  env: Environment;
}

/** Returns the agent's own processes, the first of them, all of the pane's, and the agent's environment. */
export async function agentProcesses({ root, programNames, env }: RunningAgent) {
  const tree = await treeProcesses({ root });
  const named = tree.filter(({ argv }) => programNames.includes(programName(argv)) && !argv.some(forwardsArguments));
  // A sandbox adopts detached processes, so one of the same name may stand beside the agent, or before it.
  const agent = named.find(({ session }) => session === tree[0]?.session) ?? named[0];
  const family = new Set([agent?.pid]);
  for (const { pid, parent } of tree) if (family.has(parent)) family.add(pid);
  // The first two are the agent and the child that does its work. Any more are agents that it has started as tools.
  const own = named.filter(({ pid }) => family.has(pid)).slice(0, 2);
  const first = own[0]?.pid ?? root;
  return {
    first,
    pids: (own.length > 0 ? own : tree).map(({ pid }) => pid),
    everyPid: tree.map(({ pid }) => pid),
    // A shell's start-up files may have moved the agent's state.
    env: { ...env, ...(await environmentOf(first)) },
  };
}

/** The paths that `relative` names in `folder`, where `*` stands for any part of one name. */
export async function expand(folder: string, relative: string): Promise<string[]> {
  let paths = [folder];
  for (const part of relative.split('/')) {
    const name = new RegExp(`^${part.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 's');
    paths = part.includes('*')
      ? (await Promise.all(paths.map(pathsIn))).flat().filter((path) => name.test(basename(path)))
      : paths.map((path) => join(path, part));
  }
  return paths;
}

/** Leaves out the files that do not exist, and puts the last written first. */
export async function newestFirst<File extends { path: string }>(files: File[]) {
  const withTime = async (file: File) => {
    const stats = await stat(file.path).catch(() => undefined);
    return stats ? [{ ...file, writtenAt: stats.mtimeMs, size: stats.size }] : [];
  };
  return (await Promise.all(files.map(withTime))).flat().sort((a, b) => b.writtenAt - a.writtenAt);
}

export const transcriptsIn = async (folder: string, relative: string) =>
  newestFirst((await expand(folder, relative)).map((path) => ({ path })));
