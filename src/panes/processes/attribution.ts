import type { Link } from '../../protocol/processes.ts';
import type { Clues, ProcessEntry } from './process-table.ts';

/** What is known of a pane. */
export interface Claim {
  /** Its own process; -1 if it has none. */
  root: number;
  /** The `NAME=VALUE` that only its environment holds. */
  marker?: string | undefined;
  /** Its worktree. */
  directory?: string | undefined;
}

export type Member = ProcessEntry & { link: Link };

/** Shares one snapshot out among panes. A process goes to the first that claims it, and takes its descendants along. */
export class Attribution {
  /** For each claim, parents before children. */
  readonly members: Member[][];
  private readonly unclaimed: Map<number, ProcessEntry>;
  private readonly byPid: Map<number, ProcessEntry>;
  private readonly children = new Map<number, ProcessEntry[]>();

  /** `host` is the parent of every root. It and its other descendants, such as git, are no pane's. */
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
    // A root with another parent is a stranger that has been given the pid of one that ended.
    const roots = claims.map(({ root }, index) => [root, index] as const);
    const living = new Map(roots.filter(([root]) => this.byPid.get(root)?.parent === host));
    this.share('tree', ({ pid }) => living.get(pid));
    this.share('session', ({ session }) => living.get(session));
    this.take(this.byPid.get(host));
  }

  /** Those that no pane has by descent or session. */
  get others(): ProcessEntry[] {
    return [...this.unclaimed.values()];
  }

  follow(cluesOf: (pid: number) => Clues | undefined): void {
    const marked = new Map(this.claims.flatMap(({ marker }, index) => (marker ? [[marker, index] as const] : [])));
    this.share('marker', ({ pid }) => marked.get(cluesOf(pid)?.marker ?? ''));
    this.share('directory', (entry) => {
      const place = `${cluesOf(entry.pid)?.directory}/`;
      if (!this.isAdrift(entry)) return undefined;
      const index = this.claims.findIndex(({ directory }) => directory && place.startsWith(`${directory}/`));
      return index < 0 ? undefined : index;
    });
  }

  /** It has no terminal, and has lost or left its parent. The user's editor in another window is not adrift. */
  private isAdrift({ foregroundGroup, parent, session }: ProcessEntry): boolean {
    return foregroundGroup <= 0 && (parent === 1 || this.byPid.get(parent)?.session !== session);
  }

  private share(link: Link, ownerOf: (entry: ProcessEntry) => number | undefined): void {
    for (const entry of this.unclaimed.values()) {
      const members = this.members[ownerOf(entry) ?? -1];
      if (members) for (const each of this.take(entry)) members.push({ ...each, link });
    }
  }

  private take(first: ProcessEntry | undefined): ProcessEntry[] {
    const family = first && this.unclaimed.delete(first.pid) ? [first] : [];
    for (const { pid } of family)
      for (const child of this.children.get(pid) ?? []) if (this.unclaimed.delete(child.pid)) family.push(child);
    return family;
  }
}
