const lastInLine = new Map<string, Promise<unknown>>();

/** Runs changes to one repository's worktrees one by one: git fails on a worktree that is still being registered. */
export async function inTurn<T>(root: string, change: () => Promise<T>): Promise<T> {
  const turn = (lastInLine.get(root) ?? Promise.resolve()).then(change, change);
  lastInLine.set(root, turn);
  try {
    return await turn;
  } finally {
    if (lastInLine.get(root) === turn) lastInLine.delete(root);
  }
}
