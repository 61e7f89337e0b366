export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** 0 where the system does not tell. */
  session: number;
  /** The foreground process group of its terminal; 0 or less if it has none. */
  foregroundGroup: number;
  /** Its own time, and that of the children it has reaped. */
  cpuMs: number;
  zombie: boolean;
}

export interface ProcessTable {
  /** Holds at least the roots, their descendants and their sessions; with no roots, every process. */
  snapshot(roots?: readonly number[]): Promise<ProcessEntry[]>;
  /** The command line of a process in the latest snapshot. */
  argv(pid: number): string[];
  /** The processes whose environment holds `NAME=VALUE`. */
  withVariable(assignment: string): Promise<number[]>;
}

/** For each root: itself, its session, and all their descendants, parents before children. */
export function treesOf(entries: readonly ProcessEntry[], roots: readonly number[]): Map<number, ProcessEntry[]> {
  const children = new Map<number, ProcessEntry[]>();
  for (const entry of entries) {
    const siblings = children.get(entry.parent);
    if (siblings) siblings.push(entry);
    else children.set(entry.parent, [entry]);
  }
  const treeOf = (root: number) => {
    const tree = new Set<ProcessEntry>();
    for (const seed of ['pid', 'session'] as const) {
      for (const entry of entries) if (entry[seed] === root) tree.add(entry);
      for (const { pid } of tree) for (const child of children.get(pid) ?? []) tree.add(child);
    }
    return [...tree];
  };
  return new Map(roots.map((root) => [root, root > 1 ? treeOf(root) : []]));
}
