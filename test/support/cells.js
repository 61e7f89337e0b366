import { cellAt } from './screen.js';

const FLAGS = ['Bold', 'Dim', 'Italic', 'Underline', 'Blink', 'Inverse', 'Invisible', 'Strikethrough', 'Overline'];

function colourOf(cell, layer) {
  if (cell[`is${layer}Default`]()) return '';
  return `${layer}:${cell[`is${layer}RGB`]() ? '#' : ''}${cell[`get${layer}Color`]()}`;
}

function describe(cell) {
  const text = cell.getWidth() === 0 ? '' : cell.getChars() || ' ';
  const flags = FLAGS.filter((flag) => cell[`is${flag}`]());
  return [text, colourOf(cell, 'Fg'), colourOf(cell, 'Bg'), ...flags].filter(Boolean).join(' ');
}

/** Each cell of a rectangle of a stock emulator, with its colours and attributes, as text that diffs well. */
export function cellsOf(terminal, { x = 0, y = 0, cols = terminal.cols, rows = terminal.rows } = {}) {
  const row = (down) =>
    Array.from({ length: cols }, (_, across) => describe(cellAt(terminal, x + across, y + down))).join('|');
  return Array.from({ length: rows }, (_, down) => row(down));
}
