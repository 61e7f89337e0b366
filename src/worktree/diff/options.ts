/** Makes a diff the same under any config, and keeps external programs out of it. */
export const diffOptions = (ignoreWhitespace = false): string[] => [
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--diff-algorithm=myers',
  '--indent-heuristic',
  '--inter-hunk-context=0',
  '--submodule=short',
  '--ignore-submodules=none',
  '-O/dev/null',
  ...(ignoreWhitespace ? ['--ignore-all-space'] : []),
];

/** Past the limit, only renames without edits are found. */
export const FIND_RENAMES = ['--find-renames', '-l1000'];
