import type { Listener } from '../../protocol/processes.ts';
import { Attribution, type Claim, type Member } from './attribution.ts';
import type { Clues, ProcessEntry, ProcessTable } from './process-table.ts';

/** What was learnt of a process is trusted for as long as it has been known, up to this. */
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

/** Each gives what the one before it does, and more: the detector's samples, all processes, their command lines. */
export type Depth = 'samples' | 'figures' | 'commands';

interface Acquaintance {
  started: string;
  clues: Clues | undefined;
  firstSeenAt: number;
  trustedUntil: number;
  /** No pane's. Most of the machine is such, and is read only now and then. */
  stranger: boolean;
}

/** Reads the process table for all panes at once. */
export class Census {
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
      return known?.stranger === true && (depth === 'samples' || now < known.trustedUntil);
    });
    const attribution = new Attribution(entries, claims, this.host);
    const samples = attribution.members.map((tree) => this.sampleOf(tree));
    if (depth === 'samples') return samples.map((sample) => ({ sample }));

    await this.followClues(attribution, (known) => now < known.trustedUntil);
    for (const { pid } of attribution.others) {
      const known = this.known.get(pid);
      if (known) known.stranger = true;
    }
    const ports = await this.table.listeners(attribution.members.flat().map(({ pid }) => pid));
    const counted = (member: Member): Counted => ({
      ...member,
      ports: ports.get(member.pid) ?? [],
      argv: depth === 'commands' ? this.table.argv(member.pid) : [],
    });
    return attribution.members.map((members, index) => ({
      sample: samples[index],
      processes: members.filter(({ zombie }) => !zombie).map(counted),
    }));
  }

  /** The living processes that are certainly a pane's, each read afresh. */
  async members({ root, marker }: Claim): Promise<(Member & ProcessInfo)[]> {
    // Panes that close together share a snapshot.
    this.wholeTable ??= new Promise(setImmediate).then(() => {
      this.wholeTable = undefined;
      return this.table.snapshot();
    });
    const attribution = new Attribution(await this.wholeTable, [{ root, marker }], this.host);
    // A mark is inherited at birth, so only clues that were read in a process's first moments are read again.
    await this.followClues(attribution, (known) => known.trustedUntil - known.firstSeenAt > 1000);
    return attribution.members
      .flat()
      .filter(({ zombie }) => !zombie)
      .map((member) => ({ ...member, argv: this.table.argv(member.pid) }));
  }

  private async followClues(attribution: Attribution, trusted: (known: Acquaintance) => boolean): Promise<void> {
    const now = performance.now();
    const known = new Map<number, Acquaintance>();
    const due: ProcessEntry[] = [];
    for (const entry of attribution.others) {
      const { pid, started } = entry;
      const before = this.known.get(pid)?.started === started ? this.known.get(pid) : undefined;
      const firstSeenAt = before?.firstSeenAt ?? now;
      if (before && trusted(before)) {
        known.set(pid, { ...before, stranger: false });
      } else {
        const trustedUntil = now + Math.min(MAX_TRUST_MS, now - firstSeenAt);
        known.set(pid, { started, clues: undefined, firstSeenAt, trustedUntil, stranger: false });
        due.push(entry);
      }
    }
    // The kernel's threads have no memory, and no clues.
    const clues = await this.table.clues(due.filter(({ memory }) => memory > 0).map(({ pid }) => pid));
    for (const [pid, each] of known) each.clues ??= clues.get(pid);
    this.known = known;
    attribution.follow((pid) => known.get(pid)?.clues);
  }

  private sampleOf(tree: Member[]): TreeSample | undefined {
    const [root] = tree;
    if (!root) return undefined;
    const job = tree.filter(({ group, zombie }) => group === root.foregroundGroup && !zombie).slice(0, MAX_COMMANDS);
    const processes = job.map(({ pid }) => ({ pid, argv: this.table.argv(pid) }));
    return {
      cpuMs: tree.reduce((sum, { cpuMs }) => sum + cpuMs, 0),
      foreground: root.foregroundGroup === root.group ? null : (processes[0] ?? null),
      commands: processes.map(({ argv }) => argv),
    };
  }
}
