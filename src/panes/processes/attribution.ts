import type { Link } from '../../protocol/processes.ts';
import type { PaneHints, ProcessEntry } from './process-table.ts';

/** The facts by which a pane's processes are recognised. */
export interface Claim {
  /** The pid of the pane's own process, or -1 if it has none. */
  root: number;
  /** The `NAME=VALUE` that only this pane's environment holds. */
  marker?: string | undefined;
  /** The path of the pane's worktree. */
  directory?: string | undefined;
}

export type Member = ProcessEntry & { link: Link };

/**
 * Assigns the processes of one snapshot to panes. A process goes to the first pane that claims it, with its
 * descendants.
 */
export class Attribution {
  /** For each claim, parents before children. */
  readonly members: Member[][];
  private readonly unclaimed: Map<number, ProcessEntry>;
  private readonly byPid: Map<number, ProcessEntry>;
  private readonly children = new Map<number, ProcessEntry[]>();

  /** The host's other descendants, such as git, belong to no pane. */
  constructor(
    entries: readonly ProcessEntry[],
    private readonly claims: readonly Claim[],
    host: number,
  ) {
    this.members = claims.map(() => []);
    this.byPid = new Map(entries.map((entry) => [entry.pid, entry]));
    this.unclaimed = new Map(this.byPid);
    for (const entry of entries) {
      const siblings = this.children.get(entry.parent);
      if (siblings) siblings.push(entry);
      else this.children.set(entry.parent, [entry]);
    }
    // If a root's parent is neither the host nor a waiter, the pane's process has ended and its pid has been reused.
    const roots = claims.map(({ root }, index) => [root, index] as const);
    const living = new Map(roots.filter(([root]) => this.isRoot(this.byPid.get(root), host)));
    this.share('tree', ({ pid }) => living.get(pid));
    this.share('session', ({ session }) => living.get(session));
    this.take(this.byPid.get(host));
  }

  /** The processes that belong to no pane by descent or session. */
  get others(): ProcessEntry[] {
    return [...this.unclaimed.values()];
  }

  follow(cluesOf: (pid: number) => PaneHints | undefined): void {
    const marked = new Map(this.claims.flatMap(({ marker }, index) => (marker ? [[marker, index] as const] : [])));
    this.share('marker', ({ pid }) => marked.get(cluesOf(pid)?.marker ?? ''));
    this.share('directory', (entry) => {
      const place = `${cluesOf(entry.pid)?.directory}/`;
      if (!this.isOrphan(entry)) return undefined;
      const index = this.claims.findIndex(({ directory }) => directory && place.startsWith(`${directory}/`));
      return index < 0 ? undefined : index;
    });
  }

  /**
   * Whether a process has no terminal and has lost or left its parent. This rules out the user's editor in another
   * window.
   */
  private isOrphan({ foregroundGroup, parent, session }: ProcessEntry): boolean {
    return foregroundGroup <= 0 && (parent === 1 || this.byPid.get(parent)?.session !== session);
  }

  private share(link: Link, ownerOf: (entry: ProcessEntry) => number | undefined): void {
    for (const entry of this.unclaimed.values()) {
      const members = this.members[ownerOf(entry) ?? -1];
      if (members) for (const each of this.take(entry)) members.push({ ...each, link });
    }
  }

  /** A waiter is in the foreground of a terminal of its own. Unlike a shell, it has no job in that session. */
  private isRoot(entry: ProcessEntry | undefined, host: number): boolean {
    if (!entry) return false;
    const { parent, group, foregroundGroup } = entry;
    const isJob = foregroundGroup === parent && group !== parent;
    return parent === host || (this.byPid.get(parent)?.foregroundGroup === parent && !isJob);
  }

  private take(first: ProcessEntry | undefined): ProcessEntry[] {
    const family = first && this.unclaimed.delete(first.pid) ? [first] : [];
    for (const { pid } of family)
      for (const child of this.children.get(pid) ?? []) if (this.unclaimed.delete(child.pid)) family.push(child);
    return family;
  }
}
