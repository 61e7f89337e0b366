// Styles as escape sequences, for a terminal with any number of colours.
import { forEachCell, glyphText, type PackedRow, startsPrompt } from './packed-row.ts';
import { paletteColour } from './screen.ts';
import * as S from './style.ts';

export type ColourDepth = 'true' | '256' | '16' | 'none';

const FG_FLAGS = [
  [S.BOLD, 1],
  [S.UNDERLINE, 4],
  [S.BLINK, 5],
  [S.INVERSE, 7],
  [S.INVISIBLE, 8],
  [S.STRIKETHROUGH, 9],
] as const;
const BG_FLAGS = [
  [S.DIM, 2],
  [S.ITALIC, 3],
  [S.OVERLINE, 53],
] as const;
const Layer = { fg: 30, bg: 40, underline: 50 } as const;

const channels = (rgb: number): [number, number, number] => [rgb >> 16, (rgb >> 8) & 0xff, rgb & 0xff];

function nearest256(rgb: number): number {
  const [r, g, b] = channels(rgb);
  const step = (value: number) => (value < 48 ? 0 : value < 115 ? 1 : Math.floor((value - 35) / 40));
  const cube = 16 + 36 * step(r) + 6 * step(g) + step(b);
  const grey = 232 + Math.max(0, Math.min(23, Math.round(((r + g + b) / 3 - 8) / 10)));
  const error = (index: number) => {
    const [r2, g2, b2] = channels(paletteColour(index));
    return (r - r2) ** 2 + (g - g2) ** 2 + (b - b2) ** 2;
  };
  return error(grey) < error(cube) ? grey : cube;
}

/** Picks one of 16 colours by hue, as distance would turn pastels grey. Dark and pale tints become black and white. */
function nearest16(rgb: number): number {
  const [r, g, b] = channels(rgb);
  const high = Math.max(r, g, b);
  const low = Math.min(r, g, b);
  if (high - low < 48 || high < 96) return high < 72 ? 0 : high < 160 ? 8 : high < 232 ? 7 : 15;
  const middle = (high + low) / 2;
  return (r > middle ? 1 : 0) + (g > middle ? 2 : 0) + (b > middle ? 4 : 0) + (low > 96 ? 8 : 0);
}

function colourCode(colour: number, layer: number, depth: ColourDepth): string {
  const mode = colour & S.COLOUR_MODE;
  if (!mode) return `${layer + 9}`;
  const rgb = colour & 0xffffff;
  if (mode === S.COLOUR_RGB && depth === 'true') return `${layer + 8};2;${channels(rgb).join(';')}`;
  let index = mode === S.COLOUR_RGB ? nearest256(rgb) : colour & 0xff;
  if (depth === '16' && index > 15) index = nearest16(mode === S.COLOUR_RGB ? rgb : paletteColour(index));
  if (layer === Layer.underline || (mode !== S.COLOUR_16 && depth !== '16')) return `${layer + 8};5;${index}`;
  return `${index < 8 ? layer + index : layer + 52 + index}`;
}

function addFlags(codes: (string | number)[], table: typeof FG_FLAGS | typeof BG_FLAGS, flags: number): void {
  if (flags) for (const row of table) if (flags & row[0]) codes.push(row[1]);
}

/** What turns the terminal's style from `from` into `to`. */
export function styleChange(from: S.Style, to: S.Style, depth: ColourDepth): string {
  const codes: (string | number)[] = [];
  let now = from;
  const dropsFlag = ((from.fg & ~to.fg) | (from.bg & ~to.bg)) & ~S.COLOUR;
  if (dropsFlag || from.underline !== to.underline || (!(to.fg | to.bg) && from.fg | from.bg)) {
    codes.push(0);
    now = S.PLAIN;
  }
  addFlags(codes, FG_FLAGS, to.fg & ~now.fg & ~S.COLOUR);
  addFlags(codes, BG_FLAGS, to.bg & ~now.bg & ~S.COLOUR);
  if (depth !== 'none') {
    if ((to.fg ^ now.fg) & S.COLOUR) codes.push(colourCode(to.fg, Layer.fg, depth));
    if ((to.bg ^ now.bg) & S.COLOUR) codes.push(colourCode(to.bg, Layer.bg, depth));
  }
  let change = codes.length > 0 ? `\x1b[${codes.join(';')}m` : '';
  // Underline styles get sequences of their own, so that a terminal which does not know them skips nothing else.
  if (to.underline !== now.underline && (depth === 'true' || depth === '256')) {
    const shape = to.underline >> S.UNDERLINE_SHAPE_SHIFT;
    if (shape > 1) change += `\x1b[4:${shape}m`;
    if (to.underline & S.COLOUR_MODE) {
      change += `\x1b[${colourCode(to.underline, Layer.underline, depth)
        .replace(/^58;2;/, '58;2;;')
        .replaceAll(';', ':')}m`;
    }
  }
  return to.link === from.link ? change : `${change}\x1b]8;;${to.link.replace(/[\x00-\x1f\x7f-\x9f]/g, '')}\x1b\\`;
}

/** A row as text with its colours, leaving the terminal plain. */
export function rowAnsi(row: PackedRow): string {
  let text = '';
  let current = S.PLAIN;
  forEachCell(row, (glyph, _, style) => {
    if (style !== current) text += styleChange(current, style, 'true');
    current = style;
    text += glyphText(glyph);
  });
  return text + styleChange(current, S.PLAIN, 'true');
}

/** As `rowAnsi`, for an emulator that takes the row back: a prompt keeps its mark. */
export const rowToReplay = (row: PackedRow): string => (startsPrompt(row) ? '\x1b]133;A\x07' : '') + rowAnsi(row);
