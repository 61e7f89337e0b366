import { SCOPES } from '../../protocol/diff.ts';
import type { Command } from '../command.ts';

// biome-ignore format: a table reads best with one option to a line
export const REVIEW = [
  { name: 'review', help: "Review the focused worktree's changes", keys: ['r'], menu: 'review' },
  {
    name: 'diff',
    help: "Print a worktree's changes: committed, uncommitted and untracked",
    target: 'worktree',
    options: [
      { flags: '--scope <scope>', kind: SCOPES, help: 'branch (everything since the merge base, the default), uncommitted, turn or unseen' },
      { flags: '--base <ref>', kind: 'text', help: 'compare with this base instead of its own' },
      { flags: '--against <pane>', kind: 'pane', conflicts: ['scope', 'base'], help: 'compare with the files of another worktree' },
      { flags: '--stat', help: 'print only the files and their counts of lines' },
      { flags: '-w, --ignore-whitespace', help: 'leave out changes of white space' },
      { flags: '--raw', help: 'print the exact patch for git apply, with binary files and control characters' },
    ],
    examples: ['canopy diff fix', 'canopy diff fix --scope turn --stat', 'canopy diff fix-claude --against fix-codex'],
    common: true,
  },
  { name: 'open-file', help: 'Open a file: one named on screen, or by fuzzy search', keys: ['f'], menu: 'open a file' },
  {
    name: 'show',
    help: "Print a file of a pane's worktree as it is on disk",
    target: 'worktree',
    args: [{ name: 'path', kind: 'file' }],
    examples: ['canopy show fix src/cart.ts', 'canopy show fix logo.png > /tmp/logo.png'],
  },
  {
    name: 'comment',
    help: 'Add a review comment on a line or a range of lines',
    target: 'worktree',
    args: [{ name: 'path:line', kind: 'file' }, { name: 'text', kind: 'text' }],
    examples: ['canopy comment fix src/cart.ts:42 "Round after summing"', 'canopy comment fix README.md:3-9 "Cut this"'],
    common: true,
  },
  {
    name: 'comments',
    help: "List a worktree's review comments, at the lines where they are now",
    target: 'worktree',
    options: [
      { flags: '--send', help: 'queue the unsent comments for its agent, as one prompt' },
      { flags: '--delete <ids>', kind: 'ids', help: 'first delete the comments with these ids, separated by commas' },
    ],
    examples: ['canopy comments fix', 'canopy comments fix --send'],
  },
  {
    name: 'compare',
    help: 'Compare the worktrees: a table, and the diff between any two',
    description: "Print a table of each worktree's state, files, lines and time spent",
    args: [{ name: 'panes', kind: 'panes', optional: true }],
    examples: ['canopy compare', 'canopy compare fix-claude,fix-codex'],
    keys: ['='],
  },
  {
    name: 'check',
    help: "Run the project's check in the worktree, or show its result",
    description: "Run the project's check command in a worktree, and exit with status 1 if it fails",
    target: 'worktree',
    options: [
      { flags: '--send', help: "on a failure, hand the output to the worktree's agent" },
      { flags: '--last', help: 'only report the latest result, with exit status 1 if the files have changed since' },
    ],
    several: 'inTurn',
    examples: ['canopy check fix && canopy merge fix', 'canopy check fix --send'],
    common: true,
    keys: ['v'], menu: 'check',
  },
  { name: 'send-check', help: "Send the worktree's failed check to its agent", target: 'worktree', keys: ['V'] },
  {
    name: 'log',
    help: 'Show what happened in the project, with the diff of each change',
    description: "Print the project's timeline, oldest first",
    args: [{ name: 'pane', kind: 'pane', optional: true }],
    options: [
      { flags: '--file <path>', kind: 'file', help: 'show only what changed this file, or anything in this folder' },
      { flags: '--since <when>', kind: 'time', help: 'show only entries since then, such as 30m, 2h, 3d or a date' },
      { flags: '-n, --limit <count>', kind: 'count', help: 'show only this many of the newest entries' },
      { flags: '-f, --follow', help: 'go on printing as things happen; with --json, one entry a line' },
    ],
    examples: ['canopy log --since 2h', 'canopy log --file src/cart.ts', 'canopy log fix --follow'],
    keys: ['t'], action: 'timeline', menu: 'timeline',
  },
] as const satisfies Command[];
