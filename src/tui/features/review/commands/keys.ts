// One table gives review and the file viewer their keys, their hints, their help and their part of the key reference.

import { keysLabel } from '../../../../commands/keymap.ts';
import { hasFeedback } from '../../../../text/pull-requests.ts';
import type { Hint } from '../../../core/widget.ts';
import { type KeySection, KeySheet } from '../../../widgets/key-sheet.ts';
import { openComparison } from '../comparison.ts';
import { type Binding, KEY_GROUPS, preferences, type Reader } from '../reader.ts';
import type { ReviewScreen } from '../review-screen.ts';
import { chooseBase, merge, nextScope, nextWorktree, onPullRequest } from './choosing.ts';
import { clearSent, comment, deleteComment, listComments, sendComments } from './commenting.ts';
import { pickCommit, stepCommit } from './commits.ts';
import { copyPlace, editFile, revert, undoRevert, viewFile } from './editing.ts';
import {
  expandGap,
  goToEnd,
  pickFile,
  stepFile,
  stepHunk,
  toggleFold,
  toggleViewed,
  toggleWholeFile,
} from './moves.ts';
import { hasMarkers, inConflictedFile, markResolved, takeSide } from './resolving.ts';

const SHIFT_COLS = 12;

const onRow = (kind: string) => (reader: Reader) => reader.viewport.row?.kind === kind;
const selecting = ({ viewport }: Reader) => viewport.selectedFrom !== undefined;
const unsent = ({ comments }: Reader) => comments.some(({ sent }) => !sent);
const allViewed = ({ viewport: { sections } }: Reader) =>
  sections.length > 0 && sections.every(({ viewed }) => viewed === 'yes');

function toggle(name: 'sideBySide' | 'wraps' | 'ignoreWhitespace'): void {
  preferences[name] = !preferences[name];
}

function shift(reader: Reader, by: number): void {
  if (preferences.wraps) reader.app.say('Lines are wrapped. Press W to scroll them sideways instead.');
  else reader.shift = Math.max(0, reader.shift + by);
}

function select({ viewport }: Reader): void {
  viewport.selectedFrom = viewport.selectedFrom === undefined ? viewport.cursor.row : undefined;
}

function back(reader: Reader): unknown {
  if (selecting(reader)) return select(reader);
  if (reader.query === '') return reader.manager.leave(reader);
  reader.query = '';
  return undefined;
}

function enter(screen: ReviewScreen): unknown {
  const { row, section } = screen.viewport;
  if (row?.kind === 'gap') return expandGap(screen);
  return row?.kind === 'header' || section?.folded ? toggleFold(screen) : comment(screen);
}

// biome-ignore format: a table reads best a row to a line
const SHARED: Binding<Reader>[] = [
  { keys: ['j', 'Down'], group: 'moving', help: 'Next line', run: (r) => r.viewport.move(1) },
  { keys: ['k', 'Up'], group: 'moving', help: 'Previous line', run: (r) => r.viewport.move(-1) },
  { keys: ['C-d'], group: 'moving', help: 'Half a screen down', run: (r) => r.viewport.page(0.5) },
  { keys: ['C-u'], group: 'moving', help: 'Half a screen up', run: (r) => r.viewport.page(-0.5) },
  { keys: ['PageDown', 'C-f'], group: 'moving', help: 'A screen down', run: (r) => r.viewport.page(0.9) },
  { keys: ['PageUp'], group: 'moving', help: 'A screen up', run: (r) => r.viewport.page(-0.9) },
  { keys: ['g', 'Home'], group: 'moving', help: 'To the top', run: (r) => r.viewport.goToFile(0) },
  { keys: ['G', 'End'], group: 'moving', help: 'To the bottom', run: goToEnd },
  { keys: ['h', 'Left'], group: 'moving', help: 'Scroll unwrapped lines to the left', run: (r) => shift(r, -SHIFT_COLS) },
  { keys: ['l', 'Right'], group: 'moving', help: 'Scroll unwrapped lines to the right', run: (r) => shift(r, SHIFT_COLS) },
  { keys: ['/'], group: 'moving', help: 'Search; a capital makes case matter', hint: [13, 'search'], run: (r) => r.startSearch() },
  { keys: ['n'], group: 'moving', help: 'Next match', hint: [2, 'next match'], when: (r) => r.query, run: (r) => r.findNext(1) },
  { keys: ['N'], group: 'moving', help: 'Previous match', run: (r) => r.findNext(-1) },
  { keys: ['c'], group: 'answering', help: 'Comment on the line or the selection; edit a comment', hint: [5, 'comment'], run: comment },
  { keys: ['V', 'v'], group: 'answering', help: 'Select a range of lines', hint: [15, 'select'], run: select },
  { keys: ['S'], group: 'answering', help: 'Send the comments to the agent as one prompt', hint: [3, 'send'], when: unsent, always: true, run: sendComments },
  { keys: ['C'], group: 'answering', help: 'List the comments', always: true, run: listComments },
  { keys: ['d'], group: 'answering', help: 'Delete the comment at the cursor', hint: [2, 'delete'], when: onRow('comment'), run: deleteComment },
  { keys: ['D'], group: 'answering', help: 'Clear the comments that have been sent', always: true, run: clearSent },
  { keys: ['e'], group: 'changing files', help: 'Edit the file at this line, in $EDITOR', hint: [14, 'edit'], run: editFile },
  { keys: ['W'], group: 'what is shown', help: 'Wrap long lines, or not', run: () => toggle('wraps') },
  { keys: ['t'], group: 'what is shown', help: 'As a tile beside the agent, or on the whole screen', hint: [18, 'tile'], when: (r) => r.fullScreen, always: true, run: (r) => r.manager.toggleTile(r) },
  { keys: ['y'], group: 'other', help: 'Copy path:line, or the selected lines', hint: [6, 'copy'], when: selecting, run: copyPlace },
  { keys: ['F'], group: 'other', help: 'Open any file of the worktree', always: true, run: (r) => r.manager.findFile(r.worktree, r.fullScreen) },
  { keys: ['R', 'C-l'], group: 'other', help: 'Read the files again', always: true, run: (r) => void r.refresh() },
  { keys: ['Escape'], group: 'other', help: 'Drop the selection or the search; else go back', always: true, run: back },
  { keys: ['q', 'C-c'], group: 'other', help: 'Go back', hint: [1, 'back'], always: true, run: (r) => r.manager.leave(r) },
];

// biome-ignore format: as above
export const REVIEW_KEYS: Binding<ReviewScreen>[] = [
  { keys: [']'], group: 'moving', help: 'Next hunk', hint: [7, 'hunk'], run: (s) => stepHunk(s, 1) },
  { keys: ['['], group: 'moving', help: 'Previous hunk', run: (s) => stepHunk(s, -1) },
  { keys: ['}'], group: 'moving', help: 'Next file', hint: [9, 'file'], run: (s) => stepFile(s, 1) },
  { keys: ['{'], group: 'moving', help: 'Previous file', run: (s) => stepFile(s, -1) },
  { keys: ['f'], group: 'moving', help: 'Go to a changed file by name', run: pickFile },
  { keys: ['Tab'], group: 'moving', help: 'Next worktree', hint: [10, 'worktree'], when: (s) => s.app.view.worktrees.length > 1, always: true, run: (s) => nextWorktree(s, 1) },
  { keys: ['S-Tab'], group: 'moving', help: 'Previous worktree', always: true, run: (s) => nextWorktree(s, -1) },
  { keys: ['Space'], group: 'answering', help: 'Mark the file viewed, and go to the next that is not', hint: [4, 'viewed'], when: (s) => !allViewed(s), run: toggleViewed },
  { keys: ['M'], group: 'answering', help: 'Merge the work that is on screen', hint: [3, 'merge'], when: (s) => allViewed(s) && !s.worktreeView?.pr, always: true, run: merge },
  { keys: ['P'], group: 'answering', help: 'Commit what is on screen, push it, and open or update the pull request', hint: [4, 'pull request'], when: (s) => s.worktreeView && (allViewed(s) || s.worktreeView.pr), always: true, run: (s) => onPullRequest(s, 'pull-request') },
  { keys: ['A'], group: 'answering', help: "Show the pull request's failed checks and threads, to send to the agent", hint: [3, 'send feedback'], when: (s) => hasFeedback(s.worktreeView?.pr), always: true, run: (s) => s.app.run('send-feedback') },
  { keys: ['L'], group: 'answering', help: 'Merge the pull request on GitHub', hint: [3, 'merge pull request'], when: (s) => s.worktreeView?.pr?.state === 'open' && !hasFeedback(s.worktreeView.pr), always: true, run: (s) => onPullRequest(s, 'merge-pull-request') },
  { keys: ['x'], group: 'changing files', help: 'Revert the hunk', hint: [16, 'revert'], run: (s) => revert(s, 'hunk') },
  { keys: ['X'], group: 'changing files', help: 'Revert the file', run: (s) => revert(s, 'file') },
  { keys: ['<'], group: 'changing files', help: 'Take our side of the conflict, the upper one', hint: [2, 'ours'], when: hasMarkers, run: (s) => takeSide(s, 'ours') },
  { keys: ['>'], group: 'changing files', help: 'Take their side of the conflict, the lower one', hint: [2, 'theirs'], when: hasMarkers, run: (s) => takeSide(s, 'theirs') },
  { keys: ['B'], group: 'changing files', help: 'Take both sides of the conflict', hint: [2, 'both'], when: hasMarkers, run: (s) => takeSide(s, 'both') },
  { keys: ['a'], group: 'changing files', help: 'Mark the conflicted file resolved; after the last, finish the merge or rebase', hint: [2, 'resolved'], when: (s) => inConflictedFile(s) && !hasMarkers(s), always: true, run: markResolved },
  { keys: ['u'], group: 'changing files', help: 'Undo the last revert, or side taken', always: true, run: undoRevert },
  { keys: ['s'], group: 'what is shown', help: 'Next scope: branch, uncommitted, last turn, unseen', hint: [8, 'scope'], always: true, run: nextScope },
  { keys: ['H'], group: 'what is shown', help: "List the branch's commits, to see the diff of one", hint: [8, 'commits'], when: (s) => s.worktreeView?.ahead, always: true, run: pickCommit },
  { keys: [')'], group: 'what is shown', help: 'Next commit', hint: [2, 'next commit'], when: (s) => s.source.query.range?.commit, always: true, run: (s) => stepCommit(s, 1) },
  { keys: ['('], group: 'what is shown', help: 'Previous commit', always: true, run: (s) => stepCommit(s, -1) },
  { keys: ['b'], group: 'what is shown', help: 'Choose the base', hint: [17, 'base'], always: true, run: chooseBase },
  { keys: ['='], group: 'what is shown', help: 'Compare with another worktree', hint: [12, 'compare'], when: (s) => s.app.view.worktrees.length > 1, always: true, run: (s) => openComparison(s.manager, s.worktree) },
  { keys: ['|'], group: 'what is shown', help: 'Side by side, or unified', hint: [11, 'side by side'], run: () => toggle('sideBySide') },
  { keys: ['Enter'], group: 'what is shown', help: 'Show more lines at a gap; fold or open at a name; else comment', hint: [2, 'show more'], when: (s) => onRow('gap')(s) || s.viewport.section?.folded, run: enter },
  { keys: ['+'], group: 'what is shown', help: 'Show the whole file, or only its hunks', run: toggleWholeFile },
  { keys: ['z'], group: 'what is shown', help: 'Fold the file, or open it', run: toggleFold },
  { keys: ['w'], group: 'what is shown', help: 'Ignore white space, or not', always: true, run: (s) => { toggle('ignoreWhitespace'); void s.refresh(); } },
  { keys: ['T'], group: 'what is shown', help: 'Show or hide the file tree', run: (s) => { preferences.tree = !s.showsTree; } },
  { keys: ['o'], group: 'other', help: 'Open the file in the viewer', hint: [14, 'open'], run: viewFile },
  ...SHARED,
  { keys: ['?'], group: 'other', help: 'These keys', hint: [0, 'help'], always: true, run: (s) => showKeys(s, 'Review', REVIEW_KEYS) },
];

// biome-ignore format: as above
export const VIEWER_KEYS: Binding<Reader>[] = [
  ...SHARED,
  { keys: ['?'], group: 'other', help: 'These keys', hint: [0, 'help'], always: true, run: (r) => showKeys(r, 'File viewer', VIEWER_KEYS) },
];

export function sectionsOf(table: Binding<never>[], title: (group: string) => string): KeySection[] {
  return KEY_GROUPS.map((group) => ({
    title: title(group),
    keys: table.filter((binding) => binding.group === group).map(({ keys, help }): Hint => [keysLabel(keys), help]),
  }));
}

function showKeys({ app }: Reader, title: string, table: Binding<never>[]): void {
  const capitalised = (group: string) => group.charAt(0).toUpperCase() + group.slice(1);
  app.open(new KeySheet(app, `${title} keys`, sectionsOf(table, capitalised)));
}
