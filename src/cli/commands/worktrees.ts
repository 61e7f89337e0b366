import type { HostClient } from '../../client/host-client.ts';
import { RESTORABLE_DAYS, type Removed } from '../../protocol/merging.ts';
import { type CliCommand, option } from '../command.ts';
import { type Report, table } from '../output.ts';
import { localTime } from './checkpoints.ts';

export const removalLines = ({ name, keptBranch, setAside }: Removed): string[] => [
  `Removed ${name}. "canopy restore ${name}" brings it back for ${RESTORABLE_DAYS} days.`,
  ...(keptBranch ? [`Its branch ${keptBranch} stays.`] : []),
  ...(setAside ? [`Files that git does not hold are set aside for that long in ${setAside}`] : []),
];

const closePanesOption = () => option('--close-panes', 'also close other panes that use it');

async function listRemoved(host: HostClient): Promise<Report> {
  const removed = await host.request('worktree.removed', {});
  if (removed.length === 0) return { json: removed, lines: [`None was removed in the last ${RESTORABLE_DAYS} days.`] };
  const rows = removed.map(({ id, name, branch, at, until }) => [
    name,
    branch ?? '-',
    ...[at, until].map(localTime),
    id,
  ]);
  return { json: removed, lines: await table([['NAME', 'BRANCH', 'REMOVED', 'KEPT UNTIL', 'ID'], ...rows]) };
}

const worktrees: CliCommand<{ removed?: true }> = {
  usage: 'worktrees',
  summary: "List this project's worktrees, with panes or without",
  options: [option('--removed', 'those that can be restored instead')],
  examples: ['canopy worktrees', 'canopy worktrees --removed'],
  async run({ options, host }) {
    if (options.removed) return listRemoved(await host());
    const all = await (await host()).request('worktree.list', {});
    if (all.length === 0) return { json: all, lines: ['No worktrees. "canopy new" makes one.'] };
    const rows = all.map(({ name, branch, base, panes, path, missing }) => [
      name,
      branch ?? '(detached)',
      base,
      panes.join(',') || '-',
      missing ? `${path} (missing)` : path,
    ]);
    return { json: all, lines: await table([['NAME', 'BRANCH', 'BASE', 'PANES', 'PATH'], ...rows]) };
  },
};

const rm: CliCommand<{ force?: true; closePanes?: true }> = {
  usage: 'rm <pane>',
  summary: `Close a pane and remove its worktree, which can be restored for ${RESTORABLE_DAYS} days`,
  options: [option('-f, --force', 'even though it has unmerged work'), closePanesOption()],
  examples: ['canopy rm fix', 'canopy rm experiment --force'],
  async run({ args: [worktree = ''], options: { force, closePanes }, host }) {
    const removed = await (await host()).request('worktree.remove', { worktree, force, closePanes });
    return { json: removed, lines: removalLines(removed) };
  },
};

const keep: CliCommand<{ closePanes?: true }> = {
  usage: 'keep <pane> [others]',
  summary: 'Keep one attempt at a task, and remove those started with it, or the ones named',
  options: [closePanesOption()],
  examples: ['canopy keep fix-claude', 'canopy keep second first,third'],
  async run({ args: [worktree = '', list = ''], options: { closePanes }, host }) {
    const others = list.split(',').flatMap((name) => name.trim() || []);
    const removed = await (await host()).request('worktree.keep', { worktree, others, closePanes });
    return { json: removed, lines: removed.flatMap(removalLines) };
  },
};

const restore: CliCommand = {
  usage: 'restore <name>',
  summary: 'Bring back a removed worktree, with its branch, uncommitted work and ignored files',
  examples: ['canopy restore fix'],
  async run({ args: [name = ''], host }) {
    const back = await (await host()).request('worktree.restore', { name });
    const lines = [
      `Restored ${back.name} in ${back.path}`,
      `"canopy new --in ${back.name}" opens a pane there; add --setup to install its dependencies again.`,
    ];
    return { json: back, lines };
  },
};

export const worktreeCommands: CliCommand[] = [worktrees, rm, keep, restore];
