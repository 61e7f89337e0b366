import type { Git } from '../git/runner.ts';
import { listCommits } from '../merge/commits.ts';
import { readCheckpoints } from './store.ts';

export const rewindLabel = (id: string): string => `Before the rewind to ${id}`;

/** The commits that a rewind has undone in the files and that are still in the history of `head`. */
export async function rewoundCommits(git: Git, key: string, head: string, base: string | undefined): Promise<string[]> {
  const { all } = await readCheckpoints(git, key);
  const notBase = base ? [`^${base}`] : [];
  // The checkpoints are a record of the rewinds, and going back to one also goes back to what was rewound by then.
  const rewoundAt = new Map<string, string[]>();
  let rewound: string[] = [];
  for (const checkpoint of all) {
    rewoundAt.set(checkpoint.id, rewound);
    const target = all.find(({ id }) => checkpoint.label === rewindLabel(id));
    if (!target) continue;
    const moved = checkpoint.head !== undefined && checkpoint.committed !== target.committed;
    // Where the earlier HEAD is unknown, so is the first commit that came after it. The last one certainly did.
    const [known] = target.head ? await listCommits(git, [target.head], '-1') : [];
    const range = [checkpoint.head ?? '', ...notBase, ...(known ? [`^${known}`] : [])];
    const undone = moved ? await listCommits(git, range, '--no-merges', ...(known ? [] : ['-1'])) : [];
    rewound = [...(rewoundAt.get(target.id) ?? []), ...undone];
  }
  if (rewound.length === 0) return [];
  return (await listCommits(git, [head, ...notBase])).filter((id) => rewound.includes(id));
}
