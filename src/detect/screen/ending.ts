// Finds the end of what a program last said.
import { continuesPrevious, type PackedRow } from '../../terminal/packed-row.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { dedent, isEdge, Line } from './line.ts';

const SCROLL_BAR = /\s[▀-▟]$/;
const SIDES = /^(\s*)[│┃▌]|[│┃]$/g;

/** `rows` end above the input box. The result starts after the echo of `message`, which the user last sent. */
export function endingOf(rows: readonly (Line | PackedRow)[], message: string, count: number): string[] {
  const texts: string[] = [];
  for (const line of rows.map((row) => (row instanceof Line ? row : Line.of(row)))) {
    const text = line.text.replace(SCROLL_BAR, '').replace(SIDES, '$1 ').trimEnd();
    if (continuesPrevious(line.row)) texts.push(`${texts.pop() ?? ''}${text}`);
    else texts.push(isEdge(text) || /^[\s─-▟]*$/.test(text) ? '' : text);
  }
  const lastLine = message.trim().split('\n').at(-1)?.trim();
  const isEcho = (text: string) => text.trim() === lastLine || text.replace(/^\s*[>❯›] +/, '') === lastLine;
  const said = texts.slice(lastLine ? texts.findLastIndex(isEcho) + 1 : 0);
  const packed = said.filter((text, y) => text || said[y - 1]);
  const last = packed.slice(0, packed.findLastIndex(Boolean) + 1).slice(-count);
  return dedent(last).map(visibleText);
}
