import { ProcTable } from './proc-table.ts';
import { type ProcessEntry, type ProcessTable, treesOf } from './process-table.ts';
import { PsTable } from './ps-table.ts';

export interface ProcessInfo {
  pid: number;
  argv: string[];
}

export interface TreeSample {
  /** Cumulative, for the whole tree, with reaped children. */
  cpuMs: number;
  /** The terminal's foreground job, or null when that is the root itself. */
  foreground: ProcessInfo | null;
  /** The first command lines of the foreground job, the root's included: a wrapper, then what it started. */
  commands: string[][];
}

const MAX_COMMANDS = 3;

const systemTable: ProcessTable = process.platform === 'linux' ? new ProcTable() : new PsTable();

function sampleOf(root: ProcessEntry, tree: ProcessEntry[], table: ProcessTable): TreeSample {
  const job = tree.filter(({ group, zombie }) => group === root.foregroundGroup && !zombie).slice(0, MAX_COMMANDS);
  const processes = job.map(({ pid }) => ({ pid, argv: table.argv(pid) }));
  return {
    cpuMs: tree.reduce((sum, { cpuMs }) => sum + cpuMs, 0),
    foreground: root.foregroundGroup === root.group ? null : (processes[0] ?? null),
    commands: processes.map(({ argv }) => argv),
  };
}

/** Samples every root from one snapshot. A root that has exited is left out. */
export async function sampleTrees(
  { roots }: { roots: number[] },
  table = systemTable,
): Promise<Record<number, TreeSample>> {
  const samples: Record<number, TreeSample> = {};
  for (const [pid, tree] of treesOf(await table.snapshot(roots), roots)) {
    if (tree[0]?.pid === pid) samples[pid] = sampleOf(tree[0], tree, table);
  }
  return samples;
}

/**
 * A pane's living processes: the root, its session and their descendants. A daemon that has left both is found by
 * `marker`, a `NAME=VALUE` that only this pane's environment holds.
 */
export async function treeProcesses(
  { root, marker }: { root: number; marker?: string },
  table = systemTable,
): Promise<ProcessInfo[]> {
  const marked = new Set(marker ? await table.withVariable(marker) : []);
  const entries = await table.snapshot();
  const members = new Set([
    ...(treesOf(entries, [root]).get(root) ?? []),
    ...entries.filter(({ pid }) => marked.has(pid)),
  ]);
  return [...members].filter(({ zombie }) => !zombie).map(({ pid }) => ({ pid, argv: table.argv(pid) }));
}
