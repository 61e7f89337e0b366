const lastInLine = new Map<string, Promise<unknown>>();

/** Runs changes to one directory one by one. Git, for one, trips over a worktree that is still being registered. */
export async function inTurn<T>(directory: string, change: () => Promise<T>): Promise<T> {
  const turn = (lastInLine.get(directory) ?? Promise.resolve()).then(change, change);
  lastInLine.set(directory, turn);
  try {
    return await turn;
  } finally {
    if (lastInLine.get(directory) === turn) lastInLine.delete(directory);
  }
}
