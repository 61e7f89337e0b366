// Answers to the questions that programs ask their terminal and that xterm.js leaves unanswered.
import type { Terminal } from '@xterm/headless';
import { version } from '../../../package.json';
import { type Colours, isLight, paletteColour, parseColour } from '../../terminal/screen.ts';

const CELL_PIXELS = { width: 8, height: 16 };
const CAPABILITIES = new Map([
  ['TN', 'xterm-256color'],
  ['Co', '256'],
  ['colors', '256'],
  ['RGB', '8/8/8'],
  ['Ms', '\x1b]52;%p1%s;%p2%s\x07'],
  ['Smulx', '\x1b[4:%p1%dm'],
]);
const ModeStatus = { unknown: 0, set: 1, reset: 2, alwaysSet: 3 } as const;
const PIXEL_MOUSE = 1016;
const GRAPHEME_CLUSTERS = 2027;
export const ALTERNATE_SCROLL = 1007;

interface Answers {
  reply(data: string): void;
  colours(): Colours;
  alternateScroll(): boolean;
}

function colourName(rgb: number): string {
  const channel = (shift: number) => (((rgb >> shift) & 0xff) * 0x101).toString(16).padStart(4, '0');
  return `rgb:${channel(16)}/${channel(8)}/${channel(0)}`;
}

/** A program reads back the colours that it has set, until it resets them. */
function followPalette({ parser }: Terminal, reply: Answers['reply']): void {
  const changed = new Map<number, number>();
  parser.registerOscHandler(4, (data) => {
    for (const [, digits, name = ''] of data.matchAll(/(\d+);([^;]*)/g)) {
      const [index, rgb] = [Number(digits), parseColour(name)];
      if (index > 255) continue;
      if (name === '?') reply(`\x1b]4;${index};${colourName(changed.get(index) ?? paletteColour(index))}\x1b\\`);
      else if (rgb !== undefined) changed.set(index, rgb);
    }
    return true;
  });
  parser.registerOscHandler(104, (data) => {
    if (data === '') changed.clear();
    for (const index of data.split(';')) changed.delete(Number.parseInt(index, 10));
    return true;
  });
  parser.registerEscHandler({ final: 'c' }, () => {
    changed.clear();
    return false;
  });
}

export function answerQueries(terminal: Terminal, { reply, colours, alternateScroll }: Answers): void {
  const { parser } = terminal;
  const answer = (data: string | undefined): boolean => {
    if (data !== undefined) reply(data);
    return data !== undefined;
  };
  const fg = () => colours().fg ?? 0xffffff;
  const bg = () => colours().bg ?? 0;

  for (const [code, colour] of [
    [10, fg],
    [11, bg],
    [12, fg],
  ] as const) {
    parser.registerOscHandler(code, (data) => data === '?' && answer(`\x1b]${code};${colourName(colour())}\x1b\\`));
  }
  followPalette(terminal, reply);
  parser.registerCsiHandler({ prefix: '>', final: 'q' }, () => answer(`\x1bP>|canopy ${version}\x1b\\`));
  parser.registerCsiHandler(
    { prefix: '?', final: 'n' },
    ([report]) => report === 996 && answer(`\x1b[?997;${isLight(bg()) ? 2 : 1}n`),
  );
  parser.registerCsiHandler({ final: 't' }, ([report]) => {
    const { width, height } = CELL_PIXELS;
    if (report === 14) return answer(`\x1b[4;${terminal.rows * height};${terminal.cols * width}t`);
    if (report === 15) return answer(`\x1b[5;${terminal.rows * height};${terminal.cols * width}t`);
    if (report === 19) return answer(`\x1b[9;${terminal.rows};${terminal.cols}t`);
    return report === 16 && answer(`\x1b[6;${height};${width}t`);
  });
  parser.registerCsiHandler({ prefix: '?', intermediates: '$', final: 'p' }, ([mode]) => {
    const status = (value: number) => answer(`\x1b[?${mode};${value}$y`);
    if (mode === ALTERNATE_SCROLL) return status(alternateScroll() ? ModeStatus.set : ModeStatus.reset);
    if (mode === GRAPHEME_CLUSTERS) return status(ModeStatus.alwaysSet);
    return mode === PIXEL_MOUSE && status(ModeStatus.unknown);
  });
  parser.registerDcsHandler({ intermediates: '+', final: 'q' }, (names) => {
    for (const name of names.split(';', 64).filter((hex) => /^[\da-f]{2,64}$/i.test(hex))) {
      const value = CAPABILITIES.get(Buffer.from(name, 'hex').toString());
      reply(value ? `\x1bP1+r${name}=${Buffer.from(value).toString('hex')}\x1b\\` : `\x1bP0+r${name}\x1b\\`);
    }
    return true;
  });
}

const MISSPELT_QUERY = '\x1b[>4;?m';
const ITS_END = Buffer.from('?m');

/** Gemini asks for modifyOtherKeys in a form that the parser discards. This gives it the standard spelling. */
export function respellQueries(data: Buffer): Buffer {
  if (!data.includes(ITS_END)) return data;
  return Buffer.from(data.toString('latin1').replaceAll(MISSPELT_QUERY, '\x1b[?4m'), 'latin1');
}
