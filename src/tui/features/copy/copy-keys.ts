import type { CopyMode } from './copy-mode.ts';
import { lineAround, nextBlankLine, nextWord, nextWordEdge } from './motions.ts';

interface CopyKey {
  keys: string[];
  help: string;
  /** A number typed before the key repeats it. */
  counts?: true;
  run(mode: CopyMode, key: string): unknown;
}

const capital = (key: string) => /^[A-Z]$/.test(key);

export const COPY_KEYS: CopyKey[] = [
  { keys: ['h', 'Left'], help: 'Left', counts: true, run: (mode) => mode.step(-1, 0) },
  { keys: ['l', 'Right'], help: 'Right', counts: true, run: (mode) => mode.step(1, 0) },
  { keys: ['k', 'Up', 'C-p'], help: 'Up', counts: true, run: (mode) => mode.step(0, -1) },
  { keys: ['j', 'Down', 'C-n'], help: 'Down', counts: true, run: (mode) => mode.step(0, 1) },
  {
    keys: ['w', 'W'],
    help: 'Next word',
    counts: true,
    run: (mode, key) => mode.moveTo(nextWord(mode.text, mode.cursor, capital(key))),
  },
  {
    keys: ['b', 'B'],
    help: 'Previous word',
    counts: true,
    run: (mode, key) => mode.moveTo(nextWordEdge(mode.text, mode.cursor, capital(key), -1)),
  },
  {
    keys: ['e', 'E'],
    help: 'End of the word',
    counts: true,
    run: (mode, key) => mode.moveTo(nextWordEdge(mode.text, mode.cursor, capital(key), 1)),
  },
  {
    keys: ['0', 'Home', 'C-a'],
    help: 'Start of the line',
    run: (mode) => mode.moveTo(lineAround(mode.text, mode.cursor.y)[0]),
  },
  {
    keys: ['^'],
    help: 'First character of the row',
    run: (mode) =>
      mode.moveTo({ x: mode.text.columns(mode.cursor.y).findIndex((cell) => cell !== ' '), y: mode.cursor.y }),
  },
  { keys: ['$', 'End'], help: 'End of the line', run: (mode) => mode.moveTo(lineAround(mode.text, mode.cursor.y)[1]) },
  {
    keys: ['f', 'F'],
    help: 'To the next or previous character typed, in this row',
    run: (mode, key) => mode.jumps.begin(key),
  },
  { keys: ['t', 'T'], help: 'The same, stopping one short', run: (mode, key) => mode.jumps.begin(key) },
  {
    keys: [';', ','],
    help: 'That jump again, or the other way',
    counts: true,
    run: (mode, key) => mode.moveTo(mode.jumps.again(key === ';' ? 1 : -1, mode.text, mode.cursor)),
  },
  {
    keys: ['{', '}'],
    help: 'Previous or next blank line',
    counts: true,
    run: (mode, key) => mode.moveTo(nextBlankLine(mode.text, mode.cursor.y, key === '{' ? -1 : 1)),
  },
  {
    keys: ['g', 'G'],
    help: 'Top or bottom of the history',
    run: (mode, key) => mode.moveTo({ x: 0, y: key === 'g' ? 0 : mode.text.lastRow }),
  },
  {
    keys: ['H', 'L', 'M'],
    help: 'Top, bottom or middle of the pane',
    run: (mode, key) =>
      mode.moveTo({ x: 0, y: mode.top + Math.floor((mode.height - 1) * (key === 'H' ? 0 : key === 'M' ? 0.5 : 1)) }),
  },
  {
    keys: ['C-y', 'C-e'],
    help: 'Scroll a line',
    counts: true,
    run: (mode, key) => mode.scroll(key === 'C-y' ? -1 : 1),
  },
  {
    keys: ['C-u', 'C-d'],
    help: 'Half a page up or down',
    counts: true,
    run: (mode, key) => mode.page(key === 'C-u' ? -0.5 : 0.5),
  },
  { keys: ['PageUp', 'C-b'], help: 'A page up', counts: true, run: (mode) => mode.page(-1) },
  { keys: ['PageDown', 'C-f'], help: 'A page down', counts: true, run: (mode) => mode.page(1) },
  { keys: ['/', 'C-s'], help: 'Search down', run: (mode) => mode.askForSearch(1) },
  { keys: ['?', 'C-r'], help: 'Search up', run: (mode) => mode.askForSearch(-1) },
  {
    keys: ['n', 'N'],
    help: 'Next match, or the one before',
    counts: true,
    run: (mode, key) => mode.searchAgain(key === 'n' ? 1 : -1),
  },
  { keys: ['v', 'Space', 'C-Space'], help: 'Start selecting', run: (mode) => mode.select('characters') },
  { keys: ['V'], help: 'Select whole lines', run: (mode) => mode.select('lines') },
  { keys: ['C-v'], help: 'Select a rectangle', run: (mode) => mode.select('rectangle') },
  { keys: ['o'], help: 'Go to the other end of the selection', run: (mode) => mode.swapEnds() },
  { keys: ['y', 'Enter', 'M-w'], help: 'Copy to your clipboard and leave', run: (mode) => mode.copyAndLeave() },
  { keys: ['O'], help: 'Open the history in $EDITOR', run: (mode) => mode.openInEditor() },
  { keys: ['Escape'], help: 'Drop the selection, or leave', run: (mode) => mode.dropSelection() || mode.leave() },
  { keys: ['q', 'C-c'], help: 'Leave', run: (mode) => mode.leave() },
];
