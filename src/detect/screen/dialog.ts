// Recognises a question that the program is blocked on, whichever program it is.
import { continuesPrevious } from '../../terminal/packed-row.ts';
import type { Cursor } from '../../terminal/screen.ts';
import { isEdge, type Line, unboxed } from './line.ts';
import { BUTTONS, CHOICE_KEYS, CONSENT_WORD, NUMBERED, PRESS_A_KEY, SECRET, SELECTOR, YES_OR_NO } from './wording.ts';

export interface DialogMatch {
  kind: string;
  /** The row after the dialog's last row. */
  end: number;
  /** The row of its first option, if it has a menu. */
  menu?: number | undefined;
  /** Whether the cursor's line is the question. */
  atCursor?: boolean;
  /** Whether the dialog was recognised without its options or keys, so that part of it may be off screen. */
  partial?: boolean;
}

/** How many lines of descriptions, hints and footers may follow a menu's last option. */
const LINES_AFTER_MENU = 7;
const HINT_LINES = 3;
const SCROLL_MARK = /^\s*[↑↓] \d+ more lines?$/;
const LINE_QUESTIONS = [
  [YES_OR_NO, 'a yes-or-no question'],
  [SECRET, 'a password prompt'],
  [PRESS_A_KEY, 'a request to press a key'],
] as const;

interface Row {
  y: number;
  text: string;
}

const contentRows = (lines: readonly Line[], end: number): Row[] =>
  lines
    .slice(0, end)
    .map((line, y) => ({ y, text: unboxed(line.text) }))
    .filter(({ text }) => text && !isEdge(text));

const label = (text: string) => text.replace(NUMBERED, '').replace(SELECTOR, '').trim();
const numberOf = (text: string) => Number(/\d+/.exec(text)?.[0]);

/** The last numbered list, if it ends near the bottom. */
function numberedMenu(rows: readonly Row[]): Row[] {
  const last = rows.findLastIndex(({ text }) => NUMBERED.test(text));
  if (last < 0 || rows.length - 1 - last > LINES_AFTER_MENU) return [];
  const options: Row[] = [];
  for (const row of rows.filter(({ text }) => NUMBERED.test(text)).reverse()) {
    if (options[0] && numberOf(row.text) !== numberOf(options[0].text) - 1) break;
    options.unshift(row);
  }
  return options;
}

/** Finds an unnumbered menu: a row with a selector, and the rows whose labels line up with it. */
function plainMenu(rows: readonly Row[]): Row[] {
  const at = rows.findLastIndex(({ text }) => SELECTOR.test(text));
  const column = SELECTOR.exec(rows[at]?.text ?? '')?.[0].length;
  const follows = (index: number, step: number) =>
    rows[index + step]?.text.replace(/^(\s*)[○◯]/, '$1 ').search(/\S/) === column &&
    rows[index + step]?.y === (rows[index]?.y ?? 0) + step;
  if (!column) return [];
  let [first, last] = [at, at];
  while (follows(first, -1)) first--;
  while (follows(last, 1)) last++;
  return last > first && rows.length - 1 - last <= HINT_LINES ? rows.slice(first, last + 1) : [];
}

/** Finds the first row of any menu at the end of the screen. The caller must judge whether the menu is live. */
export function finalMenu(lines: readonly Line[]): number | undefined {
  const rows = contentRows(lines, lines.length);
  const options = plainMenu(rows);
  return options.at(-1) === rows.at(-1) ? options[0]?.y : undefined;
}

const isSelected = ({ text }: Row) => SELECTOR.test(text);
const asksConsent = (options: readonly Row[]) =>
  options.filter(({ text }) => CONSENT_WORD.test(label(text))).length > 1;

/** A question that ends at the cursor, as `read` and `sudo` ask them. */
export function lineQuestion(lines: readonly Line[], cursor: Cursor): DialogMatch | undefined {
  const line = lines[cursor.y];
  if (!line?.text) return undefined;
  const text = (continuesPrevious(line.row) ? (lines[cursor.y - 1]?.columns(0) ?? '') : '') + unboxed(line.text);
  const kind = LINE_QUESTIONS.find(([pattern]) => pattern.test(text))?.[1];
  return kind && { kind, end: cursor.y + 1, atCursor: true };
}

/** Finds a question just before the cursor, as `rm -i` asks. It is not for agents, whose prose may pause at one. */
export function openQuestion(lines: readonly Line[], { x, y, visible }: Cursor): DialogMatch | undefined {
  const asks = visible && /\S\? (y|ye|yes|n|no)?$/i.test(lines[y]?.columns(0, x).padEnd(x) ?? '');
  return asks ? { kind: 'a question', end: y + 1, atCursor: true } : undefined;
}

/** A menu or a row of buttons at the bottom of a screen that shows no input prompt. */
export function choiceDialog(lines: readonly Line[], cursor: Cursor): DialogMatch | undefined {
  const rows = contentRows(lines, lines.length);
  const end = lines.length;
  const tail = rows.slice(-HINT_LINES).map(({ text }) => text.trim());
  const hinted = CHOICE_KEYS.test(tail.join(' '));
  const numbered = numberedMenu(rows);
  const asksForNumber =
    numbered.length > 1 && cursor.visible && cursor.y === rows.at(-1)?.y && /[:?>]$/.test(tail.at(-1) ?? '');
  if (numbered.some(isSelected) || asksForNumber || (numbered.length && hinted) || asksConsent(numbered)) {
    return { kind: 'a menu', end, menu: numbered[0]?.y };
  }
  const plain = plainMenu(rows);
  const asked = plain[0] && rows[rows.indexOf(plain[0]) - 1]?.text.endsWith('?');
  if (plain[0] && (hinted || asked || asksConsent(plain))) return { kind: 'a menu', end, menu: plain[0].y };
  if (tail.some((text) => BUTTONS.test(text))) return { kind: 'a row of buttons', end };
  if (YES_OR_NO.test(tail.at(-1) ?? '') && !cursor.visible) return { kind: 'a yes-or-no question', end };
  return hinted ? { kind: 'keys for making a choice', end } : undefined;
}

/** Finds a live dialog above the prompt. Its frame starts at the margin, which that of a quoted dialog does not. */
export function dialogAbove(lines: readonly Line[], prompt: { top: number; framed: boolean }): DialogMatch | undefined {
  const end = prompt.top;
  const rows = contentRows(lines, end);
  const frame = lines.slice(0, end).findLastIndex(({ text }) => /^[^\s│╰╌]/.test(text) && !NUMBERED.test(text));
  const opening = lines[frame]?.text ?? '';
  const ruled = /^─+$/.test(opening);
  if (ruled && rows.some(({ y, text }) => y > frame && SCROLL_MARK.test(text))) {
    return { kind: 'a scrolling panel above the prompt', end, menu: firstOption(lines, end) };
  }
  const options = numberedMenu(rows);
  const [first, second] = options;
  if (!first || !second) return undefined;
  const selected = options.some(isSelected);
  const answeredAtPrompt = !prompt.framed && !selected && options.at(-1) === rows.at(-1);
  const framed = frame < first.y && (ruled || (opening.startsWith('╭') && selected));
  const live = (framed && selected) || ((framed || answeredAtPrompt) && asksConsent(options));
  return live ? { kind: 'a menu above the prompt', end, menu: first.y } : undefined;
}

export const firstOption = (lines: readonly Line[], end: number): number | undefined =>
  numberedMenu(contentRows(lines, end))[0]?.y;
