import type { Point } from '../../../terminal/wrapping.ts';
import type { CopyKey, CopyMode } from './copy-mode.ts';
import { lineAround, nextBlankLine, nextWord, nextWordEdge } from './motions.ts';

const capital = (key: string) => /^[A-Z]$/.test(key);

function firstCharacter({ text, cursor: { y } }: CopyMode): Point {
  return { x: text.columns(y).findIndex((cell) => cell !== ' '), y };
}

function rowInView({ top, height }: CopyMode, key: string): Point {
  return { x: 0, y: top + Math.floor((height - 1) * (key === 'H' ? 0 : key === 'M' ? 0.5 : 1)) };
}

// biome-ignore format: a table reads best a row to a line
export const COPY_KEYS: CopyKey[] = [
  { keys: ['h', 'Left'], help: 'Left', counts: true, run: (m) => m.step(-1, 0) },
  { keys: ['l', 'Right'], help: 'Right', counts: true, run: (m) => m.step(1, 0) },
  { keys: ['k', 'Up', 'C-p'], help: 'Up', counts: true, run: (m) => m.step(0, -1) },
  { keys: ['j', 'Down', 'C-n'], help: 'Down', counts: true, run: (m) => m.step(0, 1) },
  { keys: ['w', 'W'], help: 'Next word', counts: true, run: (m, key) => m.moveTo(nextWord(m.text, m.cursor, capital(key))) },
  { keys: ['b', 'B'], help: 'Previous word', counts: true, run: (m, key) => m.moveTo(nextWordEdge(m.text, m.cursor, capital(key), -1)) },
  { keys: ['e', 'E'], help: 'End of the word', counts: true, run: (m, key) => m.moveTo(nextWordEdge(m.text, m.cursor, capital(key), 1)) },
  { keys: ['0', 'Home', 'C-a'], help: 'Start of the line', run: (m) => m.moveTo(lineAround(m.text, m.cursor.y)[0]) },
  { keys: ['^'], help: 'First character of the row', run: (m) => m.moveTo(firstCharacter(m)) },
  { keys: ['$', 'End'], help: 'End of the line', run: (m) => m.moveTo(lineAround(m.text, m.cursor.y)[1]) },
  { keys: ['f', 'F'], help: 'To the next or previous character typed, in this row', run: (m, key) => m.jumps.begin(key) },
  { keys: ['t', 'T'], help: 'The same, stopping one short', run: (m, key) => m.jumps.begin(key) },
  { keys: [';', ','], help: 'That jump again, or the other way', counts: true, run: (m, key) => m.moveTo(m.jumps.again(key === ';' ? 1 : -1, m.text, m.cursor)) },
  { keys: ['{', '}'], help: 'Previous or next blank line', counts: true, run: (m, key) => m.moveTo(nextBlankLine(m.text, m.cursor.y, key === '{' ? -1 : 1)) },
  { keys: ['[', ']'], help: 'Previous or next shell prompt', counts: true, run: (m, key) => m.toPrompt(key === '[' ? -1 : 1) },
  { keys: ['g', 'G'], help: 'Top or bottom of the history', run: (m, key) => m.moveTo({ x: 0, y: key === 'g' ? 0 : m.text.lastRow }) },
  { keys: ['H', 'L', 'M'], help: 'Top, bottom or middle of the pane', run: (m, key) => m.moveTo(rowInView(m, key)) },
  { keys: ['C-y', 'C-e'], help: 'Scroll a line', counts: true, run: (m, key) => m.scroll(key === 'C-y' ? -1 : 1) },
  { keys: ['C-u', 'C-d'], help: 'Half a page up or down', counts: true, run: (m, key) => m.page(key === 'C-u' ? -0.5 : 0.5) },
  { keys: ['PageUp', 'C-b'], help: 'A page up', counts: true, run: (m) => m.page(-1) },
  { keys: ['PageDown', 'C-f'], help: 'A page down', counts: true, run: (m) => m.page(1) },
  { keys: ['/', 'C-s'], help: 'Search down', run: (m) => m.askForSearch(1) },
  { keys: ['?', 'C-r'], help: 'Search up', run: (m) => m.askForSearch(-1) },
  { keys: ['n', 'N'], help: 'Next match, or the one before', counts: true, run: (m, key) => m.searchAgain(key === 'n' ? 1 : -1) },
  { keys: ['v', 'Space', 'C-Space'], help: 'Start selecting', run: (m) => m.select('characters') },
  { keys: ['V'], help: 'Select whole lines', run: (m) => m.select('lines') },
  { keys: ['C-v'], help: 'Select a rectangle', run: (m) => m.select('rectangle') },
  { keys: ['o'], help: 'Go to the other end of the selection', run: (m) => m.swapEnds() },
  { keys: ['y', 'Enter', 'M-w'], help: 'Copy to your clipboard and leave', run: (m) => m.copyAndLeave() },
  { keys: ['O'], help: 'Open the history in $EDITOR', run: (m) => m.openInEditor() },
  { keys: ['Escape'], help: 'Drop the selection, or leave', run: (m) => m.dropSelectionOrLeave() },
  { keys: ['q', 'C-c'], help: 'Leave', run: (m) => m.leave() },
];
