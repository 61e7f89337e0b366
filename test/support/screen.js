import unicode11 from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';

/** A stock emulator, to stand in for the user's terminal. Its Unicode tables are older than canopy's, as many are. */
export function newTerminal(cols, rows, options = {}) {
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true, logLevel: 'off', ...options });
  terminal.loadAddon(new unicode11.Unicode11Addon());
  terminal.unicode.activeVersion = '11';
  return terminal;
}

export const cellAt = ({ buffer }, x, y) => buffer.active.getLine(buffer.active.baseY + y).getCell(x);

export function linesOf(terminal, { x = 0, y = 0, cols = terminal.cols, rows = terminal.rows } = {}) {
  const { active } = terminal.buffer;
  return Array.from({ length: rows }, (_, row) =>
    active
      .getLine(active.baseY + y + row)
      .translateToString(false, x, x + cols)
      .trimEnd(),
  );
}

const FRAMES = { '╭': '╮╰', '┏': '┓┗', '╔': '╗╚' };

/** Every framed box on screen, read as a user would: `inside` is its content's rectangle. */
export function tilesOf(terminal) {
  const at = (x, y) => cellAt(terminal, x, y).getChars();
  const tiles = [];
  for (let y = 0; y < terminal.rows; y++) {
    for (let x = 0; x < terminal.cols; x++) {
      const corner = at(x, y);
      const [topRight, bottomLeft] = FRAMES[corner] ?? [];
      if (!topRight || tiles.some(({ inside }) => holds(inside, x, y))) continue;
      let [right, bottom] = [x, y];
      while (right < terminal.cols && at(right, y) !== topRight) right++;
      while (bottom < terminal.rows && at(x, bottom) !== bottomLeft) bottom++;
      if (right === terminal.cols || bottom === terminal.rows) continue;
      const edge = (row) => linesOf(terminal, { x, y: row, cols: right - x + 1, rows: 1 })[0];
      const inside = { x: x + 1, y: y + 1, cols: right - x - 1, rows: bottom - y - 1 };
      const lines = linesOf(terminal, inside);
      const focused = cellAt(terminal, x + 2, y).isInverse() !== 0;
      tiles.push({
        name: edge(y).split(' ')[1],
        title: edge(y),
        footer: edge(bottom),
        focused,
        inside,
        lines,
        text: lines.join('\n'),
      });
    }
  }
  return tiles;
}

const holds = (rect, x, y) => x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;
