import type { Listener } from '../../protocol/processes.ts';
import { Attribution, type Claim, type Member } from './attribution.ts';
import type { PaneHints, ProcessEntry, ProcessTable } from './process-table.ts';

/** What was read about a process is reused for as long as the process has been known, but no longer than this. */
const MAX_TRUST_MS = 60_000;
const MAX_COMMANDS = 3;

export interface ProcessInfo {
  pid: number;
  argv: string[];
}

/** What the detector needs. Daemons that have left the session are no part of it. */
export interface TreeSample {
  /** Cumulative, for the whole tree, with reaped children. */
  cpuMs: number;
  /** The terminal's foreground job, or null when that is the root itself. */
  foreground: ProcessInfo | null;
  /** The first command lines of the foreground job, the root's included: a wrapper, then what it started. */
  commands: string[][];
}

export type Counted = Member & { ports: Listener[]; argv: string[] };

export interface Reading {
  sample?: TreeSample | undefined;
  processes?: Counted[] | undefined;
}

/** How much to read. Each level adds to the one before: the detector's samples, all processes, their command lines. */
export type Depth = 'samples' | 'figures' | 'commands';

interface Acquaintance {
  started: string;
  hints: PaneHints | undefined;
  firstSeenAt: number;
  trustedUntil: number;
  /** The process belongs to no pane. That is true of most processes, so they are read only now and then. */
  outsider: boolean;
}

const isLiving = ({ zombie }: ProcessEntry): boolean => !zombie;

/** Reads the process table for all panes at once. */
export class ProcessScanner {
  private known = new Map<number, Acquaintance>();
  private wholeTable: Promise<ProcessEntry[]> | undefined;

  constructor(
    readonly table: ProcessTable,
    private readonly host: number,
  ) {}

  /** One reading for each claim, from one snapshot. */
  async read(claims: Claim[], depth: Depth): Promise<Reading[]> {
    const now = performance.now();
    const entries = await this.table.snapshot((pid) => {
      const known = this.known.get(pid);
      return known?.outsider === true && (depth === 'samples' || now < known.trustedUntil);
    });
    const attribution = new Attribution(entries, claims, this.host);
    const samples = await Promise.all(attribution.members.map((tree) => this.sampleOf(tree)));
    if (depth === 'samples') return samples.map((sample) => ({ sample }));

    await this.followHints(attribution, (known) => now < known.trustedUntil);
    for (const { pid } of attribution.others) {
      const known = this.known.get(pid);
      if (known) known.outsider = true;
    }
    const ports = await this.table.listeners(attribution.members.flat().map(({ pid }) => pid));
    const counted = async (member: Member): Promise<Counted> => ({
      ...member,
      ports: ports.get(member.pid) ?? [],
      argv: depth === 'commands' ? await this.table.argv(member.pid) : [],
    });
    const readings: Reading[] = [];
    for (const [index, members] of attribution.members.entries())
      readings.push({ sample: samples[index], processes: await Promise.all(members.filter(isLiving).map(counted)) });
    return readings;
  }

  /** The living processes that are certainly a pane's, each read afresh. */
  async members({ root, marker }: Claim): Promise<(Member & ProcessInfo)[]> {
    // Panes that close together share a snapshot.
    this.wholeTable ??= new Promise(setImmediate).then(() => {
      this.wholeTable = undefined;
      return this.table.snapshot();
    });
    const attribution = new Attribution(await this.wholeTable, [{ root, marker }], this.host);
    // The marker is inherited when a process starts, so only what was read in its first moments needs reading again.
    await this.followHints(attribution, (known) => known.trustedUntil - known.firstSeenAt > 1000);
    const living = attribution.members.flat().filter(isLiving);
    return Promise.all(living.map(async (member) => ({ ...member, argv: await this.table.argv(member.pid) })));
  }

  private async followHints(attribution: Attribution, trusted: (known: Acquaintance) => boolean): Promise<void> {
    const now = performance.now();
    const known = new Map<number, Acquaintance>();
    const due: ProcessEntry[] = [];
    for (const entry of attribution.others) {
      const { pid, started } = entry;
      const before = this.known.get(pid)?.started === started ? this.known.get(pid) : undefined;
      const firstSeenAt = before?.firstSeenAt ?? now;
      if (before && trusted(before)) {
        known.set(pid, { ...before, outsider: false });
      } else {
        const trustedUntil = now + Math.min(MAX_TRUST_MS, now - firstSeenAt);
        known.set(pid, { started, hints: undefined, firstSeenAt, trustedUntil, outsider: false });
        due.push(entry);
      }
    }
    // Kernel threads have no memory, and no environment or directory to read.
    const hints = await this.table.hints(due.filter(({ memory }) => memory > 0).map(({ pid }) => pid));
    for (const [pid, each] of known) each.hints ??= hints.get(pid);
    this.known = known;
    attribution.follow((pid) => known.get(pid)?.hints);
  }

  private async sampleOf(tree: Member[]): Promise<TreeSample | undefined> {
    const [root] = tree;
    if (!root) return undefined;
    const job = tree.filter(({ group, zombie }) => group === root.foregroundGroup && !zombie).slice(0, MAX_COMMANDS);
    const processes = await Promise.all(job.map(async ({ pid }) => ({ pid, argv: await this.table.argv(pid) })));
    return {
      cpuMs: tree.reduce((sum, { cpuMs }) => sum + cpuMs, 0),
      foreground: root.foregroundGroup === root.group ? null : (processes[0] ?? null),
      commands: processes.map(({ argv }) => argv),
    };
  }
}
