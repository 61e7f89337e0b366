// Finds an input that has no marker of a known kind: by the frame around its caret, by its placeholder, or by its echo.
import type { Caret, InputBox } from './input-box.ts';
import { isEdge, type Line, unboxed } from './line.ts';
import type { Memory } from './memory.ts';
import { isPlaceholder } from './styles.ts';
import { REQUEST, SECRET, YES_OR_NO } from './wording.ts';

/** What may stand before the text: the side of a box, and a sign or two of any kind. */
const SIGNS = /^[^\p{L}\p{N}]*$/u;
const LEADING_SIGN = /^[\s│┃║]*(?:[^\p{L}\p{N}\s[(]{1,3}(?: |$))?/u;
/** How much of what was typed must be on screen: all that there is room for, or else this much. */
const ECHO_LENGTH = { whole: 3, partial: 16 };
/** How many rows of frame and footer may follow a draft that has no caret. */
const FOOTER_ROWS = 6;
const MAX_SIGN_LENGTH = 60;

const isRule = (line: Line | undefined) => line !== undefined && isEdge(line.text) && !/^\s*\+?-/.test(line.text);
const squash = (text: string) => unboxed(text).replace(/[\s▀-▟]/g, '');

/** A prompt's sign without what changes in it, such as a count of tokens. */
export const signOf = (text: string): string =>
  unboxed(text)
    .replace(/[\d.]+/g, '0')
    .trim();

const sideOf = (line: Line, left: number) => {
  const side = line.cells.findLastIndex(({ text }) => /[│┃║]/.test(text));
  return side > left ? side : Infinity;
};

/** A caret between two edges. Before any key, nothing else may be there: a dialog's field would have a title. */
function framedField(lines: readonly Line[], caret: Caret, memory: Memory): InputBox | undefined {
  const top = lines.slice(0, caret.y).findLastIndex(isRule);
  const bottom = lines.findIndex((line, y) => y > caret.y && isRule(line));
  if (top < 0 || bottom < 0 || /^\s*[╰└╚]/.test(lines[top]?.text ?? '') || /^\s*[╭┌╔]/.test(lines[bottom]?.text ?? ''))
    return undefined;
  const written = (y: number) => y === caret.y || !SIGNS.test(lines[y]?.text ?? '');
  const rows = Array.from({ length: bottom - top - 1 }, (_, index) => top + 1 + index).filter(written);
  const [first = caret.y, last = caret.y] = [rows[0], rows.at(-1)];
  const line = lines[first] as Line;
  const untouched = first === caret.y && SIGNS.test(line.columns(0, caret.x));
  const holdsDraft = memory.edited || memory.lastDraft !== '';
  const left = untouched && !memory.typed ? caret.x : (LEADING_SIGN.exec(line.columns(0))?.[0].length ?? 0);
  if (
    untouched
      ? first !== last && !holdsDraft && !isPlaceholder(lines[last]?.cells.slice(left, sideOf(line, left)) ?? [])
      : !holdsDraft
  )
    return undefined;
  const marker = unboxed(line.columns(0, left)).trim();
  const start = first === caret.y ? Math.min(left, caret.x) : left;
  return { first, last, top, bottom, left: start, right: sideOf(line, left), marker, framed: true };
}

/** An empty line at which the caret waits, after a sign that has been learnt, or with a placeholder, or in a line editor. */
function openField(lines: readonly Line[], { x, y }: Caret, memory: Memory): InputBox | undefined {
  const line = lines[y];
  if (!line || memory.typed) return undefined;
  const before = line.columns(0, x).padEnd(x);
  const right = sideOf(line, x);
  const after = line.cells.slice(x, right);
  const hasPlaceholder = isPlaceholder(after);
  if (!hasPlaceholder && after.some(({ text }) => /[^\s▀-▟]/.test(text))) return undefined;
  const marker = signOf(before);
  const asks = /[?:]$/.test(marker) || YES_OR_NO.test(marker) || /[⠁-⣿…]|\.\.\./.test(marker);
  const isEditor =
    memory.takesPastes && /[^\p{L}\p{N}\s.,;)\]] {1,2}$/u.test(before) && marker.length <= MAX_SIGN_LENGTH;
  // A field under a question or a title, or in a barred panel, is a dialog's.
  const isTitled = /[?:]$/.test(unboxed(lines[y - 1]?.text ?? '')) || before.includes('┃');
  const plausible = !asks && !isTitled && (hasPlaceholder ? SIGNS.test(before) : isEditor);
  if (!(marker && marker === memory.learntSign) && !plausible) return undefined;
  return { first: y, last: y, top: y, bottom: y, left: x, right, marker, framed: false };
}

export function findField(lines: readonly Line[], caret: Caret, memory: Memory): InputBox | undefined {
  if (!caret.shown) return undefined;
  const field = framedField(lines, caret, memory) ?? openField(lines, caret, memory);
  // Once it is known where messages go, an empty field that looks different is for something else.
  const isOther = memory.boxSign !== undefined && field?.marker !== memory.boxSign && !memory.edited;
  return isOther && memory.inTurn ? undefined : field;
}

export interface Echo {
  top: number;
  bottom: number;
  /** What stands before the text, if its start is on screen. */
  sign: string | undefined;
}

/** Matches the rows that end at `end` with the end of what was typed, whatever signs and frames are around them. */
function echoAt(lines: readonly Line[], end: Pick<Caret, 'x' | 'y'>, typed: string): Echo | undefined {
  let rest = squash(typed);
  let [echoed, rows, top] = [0, 0, end.y + 1];
  for (; top > 0 && rest; top--) {
    const row = (top > end.y ? lines[end.y]?.columns(0, end.x) : lines[top - 1]?.text) ?? '';
    const text = squash(row);
    if (text.endsWith(rest)) {
      const sign = row.slice(
        0,
        Math.max(0, row.lastIndexOf(typed.trimStart().split(/\s/)[0] ?? '', row.length - rest.length)),
      );
      const isSure = echoed + rest.length >= ECHO_LENGTH.whole || (rows === 0 && sign.trim() !== '');
      return isSure ? { top: top - 1, bottom: end.y, sign: signOf(sign) } : undefined;
    }
    const shown = rest.endsWith(text) ? text : squash(row.replace(LEADING_SIGN, ''));
    if (!rest.endsWith(shown) || isEdge(row)) break;
    rest = rest.slice(0, rest.length - shown.length);
    echoed += shown.length;
    rows += Number(shown !== '');
  }
  const fillsItsRoom = top === 0 || rows > 1 || isEdge(lines[top - 1]?.text ?? '');
  const isSure = echoed >= (fillsItsRoom ? ECHO_LENGTH.whole : ECHO_LENGTH.partial);
  return isSure ? { top, bottom: end.y, sign: undefined } : undefined;
}

/** Finds a draft by its echo: before the caret or, if there is none, at the bottom of a frame. */
export function findEcho(lines: readonly Line[], caret: Caret | undefined, typed: string): Echo | undefined {
  if (!squash(typed)) return undefined;
  if (caret) return caret.shown ? echoAt(lines, caret, typed) : undefined;
  const bottom = lines.findLastIndex(isRule);
  if (bottom < 1 || lines.slice(bottom + 1).filter(({ text }) => text).length > FOOTER_ROWS) return undefined;
  const echo = echoAt(lines, { x: Infinity, y: bottom - 1 }, typed);
  return echo && { ...echo, bottom };
}

/** Whether a sign may be learnt as the prompt for messages. One that asks for something in particular may not. */
export const mayPrompt = (sign: string): boolean =>
  sign !== '' && sign.length <= MAX_SIGN_LENGTH && ![/\?/, REQUEST, SECRET, YES_OR_NO].some((asks) => asks.test(sign));
