// usage: node scripts/screenshot.js OUT.svg [KEYS] [COLSxROWS]
// Attaches to the project in the current directory, types KEYS (a JSON string's escapes work), and saves the screen.
import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import xterm from '@xterm/headless';
import pty from 'node-pty';

const [COLS = 0, ROWS = 0] = (process.argv[4] ?? '160x42').split('x').map(Number);
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [9, 18, 14];
const [FOREGROUND, BACKGROUND] = [0xd4d4d4, 0x16181d];
const FIRST_16 = [
  0x000000, 0xcd3131, 0x0dbc79, 0xe5c07b, 0x2472c8, 0xbc3fbc, 0x11a8cd, 0xe5e5e5, 0x666666, 0xf14c4c, 0x23d18b,
  0xf5f543, 0x3b8eea, 0xd670d6, 0x29b8db, 0xffffff,
];
const NO_BREAK_SPACE = '\u00a0';
/** Long enough for the programs in the panes to redraw at this size. */
const SETTLE_MS = 4000;

/** @param {number} value @param {boolean} isRgb */
function hex(value, isRgb) {
  const level = (/** @type {number} */ step) => (step % 6 >= 1 ? 55 + 40 * Math.floor(step % 6) : 0);
  const cube = (level((value - 16) / 36) << 16) | (level((value - 16) / 6) << 8) | level(value - 16);
  const rgb = isRgb ? value : (FIRST_16[value] ?? (value < 232 ? cube : (8 + 10 * (value - 232)) * 0x010101));
  return `#${rgb.toString(16).padStart(6, '0')}`;
}

/** @param {import('@xterm/headless').IBufferCell} cell */
function lookOf(cell) {
  const own = cell.isFgDefault() ? hex(FOREGROUND, true) : hex(cell.getFgColor(), cell.isFgRGB());
  const behind = cell.isBgDefault() ? hex(BACKGROUND, true) : hex(cell.getBgColor(), cell.isBgRGB());
  const [fg, bg] = cell.isInverse() ? [behind, own] : [own, behind];
  return {
    bg,
    font: `fill="${fg}"${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".6"' : ''}`,
  };
}

/** Each character is placed by itself, so that any font lines up. @param {import('@xterm/headless').IBufferLine} line @param {number} top */
function drawLine(line, top) {
  /** @type {{bg: string, font: string, left: number, cells: number, text: string, places: number[]}[]} */
  const runs = [];
  for (let x = 0; x < COLS; x++) {
    const cell = line.getCell(x);
    if (!cell) continue;
    const look = lookOf(cell);
    const left = MARGIN + x * CELL_WIDTH;
    let run = runs.at(-1);
    if (run?.bg !== look.bg || run.font !== look.font) {
      run = { ...look, left, cells: 0, text: '', places: [] };
      runs.push(run);
    }
    run.cells++;
    // Some viewers place only a run's first character, so its spaces must take room too.
    const [character = NO_BREAK_SPACE] = cell.getChars().trim();
    if (character === NO_BREAK_SPACE && (!run.text || cell.getWidth() === 0)) continue;
    run.text += character.replace('&', '&amp;').replace('<', '&lt;');
    run.places.push(left);
  }
  return runs.flatMap(({ bg, font, left, cells, text, places }) => [
    bg === hex(BACKGROUND, true)
      ? ''
      : `<rect x="${left}" y="${top}" width="${cells * CELL_WIDTH}" height="${CELL_HEIGHT}" fill="${bg}"/>`,
    text &&
      `<text x="${places.slice(0, text.trimEnd().length).join(' ')}" y="${top + 14}" ${font}>${text.trimEnd()}</text>`,
  ]);
}

const [out, keys = ''] = process.argv.slice(2);
if (!out || !COLS || !ROWS) throw new Error('usage: node scripts/screenshot.js OUT.svg [KEYS] [COLSxROWS]');
const terminal = new xterm.Terminal({ cols: COLS, rows: ROWS, allowProposedApi: true });
const launcher = fileURLToPath(new URL('../bin/canopy.js', import.meta.url));
const env = { ...process.env, COLORTERM: 'truecolor', LANG: 'C.UTF-8' };
const canopy = pty.spawn(process.execPath, [launcher], { name: 'xterm-256color', cols: COLS, rows: ROWS, env });
canopy.onData((data) => terminal.write(data));
terminal.onData((reply) => canopy.write(reply));
await delay(SETTLE_MS);
canopy.write(JSON.parse(`"${keys}"`));
await delay(SETTLE_MS);

const [width, height] = [COLS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN];
const lines = Array.from({ length: ROWS }, (_, y) => {
  const line = terminal.buffer.active.getLine(y);
  return line ? drawLine(line, MARGIN + y * CELL_HEIGHT).join('') : '';
});
writeFileSync(
  out,
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="15">
<rect width="${width}" height="${height}" rx="8" fill="${hex(BACKGROUND, true)}"/>
${lines.join('\n')}
</svg>
`,
);
canopy.kill('SIGTERM');
