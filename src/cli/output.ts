// Everything that the CLI prints on stdout passes through here. Text is made safe first and coloured afterwards.
import { isUtf8 } from 'node:buffer';
import type { ChalkInstance } from 'chalk';
import { complain } from '../client/complain.ts';
import type { ShownState } from '../protocol/pane-info.ts';
import { visibleText } from '../terminal/visible-text.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Plain text, text with a style, or several pieces in a row. */
export type Text = string | { text: string; style: Style | undefined } | Text[];

export interface Report {
  json: unknown;
  /** Lines for people. Control characters in them are spelt out. */
  lines?: Text[];
  /** Printed exactly as it is, instead of `lines`. */
  raw?: string | Uint8Array;
}

const STATE_STYLES: { [State in ShownState]?: Style } = {
  starting: 'dim',
  working: 'cyan',
  waiting: 'yellow',
  done: 'green',
  asleep: 'dim',
  exited: 'dim',
};

let chalk: ChalkInstance | undefined;

/** Turns colour on if stdout is a terminal that wants it. Not even FORCE_COLOR puts colour into a pipe. */
export async function enableColour(): Promise<void> {
  if (!process.stdout.isTTY || process.env.NO_COLOR || !process.stdout.hasColors()) return;
  chalk = new (await import('chalk')).Chalk({ level: 1 });
}

const paint = (text: string, style: Style | undefined) => (chalk && style ? chalk[style](text) : text);

function render(text: Text, withStyles = true): string {
  if (typeof text === 'string') return visibleText(text);
  if (Array.isArray(text)) return text.map((piece) => render(piece, withStyles)).join('');
  return paint(visibleText(text.text), withStyles ? text.style : undefined);
}

export const styled = (text: string, style: Style | undefined): Text => ({ text, style });

export const styledState = (state: string): Text => styled(state, STATE_STYLES[state as ShownState]);

export function printLines(lines: Text[]): void {
  process.stdout.write(lines.map((line) => `${render(line)}\n`).join(''));
}

/** JSON leaves these control characters as they are, and a terminal would obey some. */
const safeJson = (value: unknown) =>
  `${JSON.stringify(value)}`.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

export function print({ json, lines = [], raw }: Report, asJson: boolean): void {
  if (asJson) process.stdout.write(`${safeJson(json)}\n`);
  else if (raw === undefined) printLines(lines);
  else process.stdout.write(raw);
}

/** Says why the command fails, and lets it go on to report. */
export function fail(message: string): undefined {
  complain(message);
  process.exitCode = 1;
}

/** Aligns columns. The last one is cut to make each line fit in `maxCols`. */
export async function table(headings: string[], body: Text[][], maxCols = Infinity): Promise<Text[]> {
  const rows = headings.length > 0 ? [headings.map((heading) => styled(heading, 'bold')), ...body] : body;
  const plain = rows.map((row) => row.map((cell) => render(cell, false)));
  // The tables of character widths are slow to load, and ASCII does not need them.
  const ascii = plain.flat().every((cell) => /^[ -~]*$/.test(cell));
  const widthOf = ascii ? (text: string) => text.length : (await import('string-width')).default;
  const widths = plain[0]?.map((_, column) => Math.max(...plain.map((row) => widthOf(row[column] ?? '')))) ?? [];
  const colsLeft = widths.slice(0, -1).reduce((left, width) => left - width - 2, maxCols);
  const lastCols = Math.max(1, colsLeft);
  return rows.map((row, index) => {
    const cells = plain[index] ?? [];
    const last = cells.findLastIndex((cell) => cell !== '');
    return row.slice(0, last + 1).map((cell, column) => {
      const text = cells[column] ?? '';
      if (column === last) return text.length > lastCols ? text.slice(0, lastCols) : cell;
      return [cell, ' '.repeat((widths[column] ?? 0) - widthOf(text) + 2)];
    });
  });
}

/** A wrapped table cannot be read, so a terminal that is too narrow loses the `spare` columns, first to last. */
export async function fittedTable(headings: string[], body: Text[][], spare: string[]): Promise<Text[]> {
  const cols = process.stdout.columns || Infinity;
  for (let count = 0; ; count++) {
    const leftOut = spare.slice(0, count);
    const kept = <Cell>(row: Cell[]) => row.filter((_, column) => !leftOut.includes(headings[column] ?? ''));
    const lines = await table(kept(headings), body.map(kept));
    if (count < spare.length && lines.some((line) => render(line, false).length > cols)) continue;
    return count === 0
      ? lines
      : [...lines, styled(`No room for ${leftOut.join(', ')}. A pipe gets every column.`, 'dim')];
  }
}

/** Returns the same bytes in the same encoding, with control characters spelt out. Tabs and line ends stay. */
export function spellOut(bytes: Buffer): Buffer {
  const spell = (text: string) => text.replace(/[^\t\r\n]+|\r(?!\n)/g, visibleText);
  if (isUtf8(bytes)) return Buffer.from(spell(bytes.toString()));
  const lines = bytes.toString('latin1').split(/(?<=\n)/);
  return Buffer.concat(
    lines.map((line) => {
      const raw = Buffer.from(line, 'latin1');
      return isUtf8(raw) ? Buffer.from(spell(raw.toString())) : Buffer.from(spell(line), 'latin1');
    }),
  );
}

/** Colours a patch as git does. It must have been through `spellOut`. */
export function colourPatch(patch: Buffer): Buffer | string {
  if (!chalk) return patch;
  let inHeader = false;
  return patch.toString().replace(/^.+/gm, (line) => {
    if (line.startsWith('diff --git ') || line.startsWith('@@')) inHeader = !line.startsWith('@@');
    return paint(line, inHeader ? 'bold' : ({ '@': 'cyan', '+': 'green', '-': 'red' } as const)[line.charAt(0)]);
  });
}
