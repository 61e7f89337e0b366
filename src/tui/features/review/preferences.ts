/** How diffs are shown. Every review of this client shares them, so that Tab changes only the worktree. */
export const preferences = {
  sideBySide: false,
  wraps: true,
  ignoreWhitespace: false,
  /** Until it is chosen, the file tree shows where there is room for it. */
  tree: undefined as boolean | undefined,
};
