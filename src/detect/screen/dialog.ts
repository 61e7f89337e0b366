// Recognises a question that the program is blocked on, whichever program it is.
import { continuesPrevious } from '../../terminal/packed-row.ts';
import type { Cursor } from '../../terminal/screen.ts';
import { type Choices, choicesIn, contentRows, hintedChoices, type Row } from './choices.ts';
import { answersIn, LISTED } from './keyed.ts';
import { boxesIn, isEdge, type Line, unboxed } from './line.ts';
import type { Memory } from './memory.ts';
import { asksConsent, type Method, type Option } from './options.ts';
import { CHOICE_KEYS, NUMBERED, POINTER, PRESS_A_KEY, SECRET, SELECTOR, YES_OR_NO } from './wording.ts';

/** The lines to read, and how wide they may be. */
export interface Page {
  lines: readonly Line[];
  width: number;
  cursor: Cursor;
}

export interface DialogMatch {
  kind: string;
  /** The screen, or the box of a dialog that is drawn over it. */
  page: Page;
  /** The row after the dialog's last row. */
  end: number;
  choices?: Choices | undefined;
  /** The answers that a question lists in its own line. */
  answers?: Option[];
  /** How it is answered, if its choices alone do not tell. */
  method?: Method | undefined;
  /** Whether the cursor's line is the question. */
  atCursor?: boolean;
  /** Whether the dialog was recognised without its options or keys, so that part of it may be off screen. */
  partial?: boolean;
}

/** How many lines of hints and footers may follow a dialog's last option. */
const LINES_AFTER = 7;
const HINT_LINES = 3;
const SCROLL_MARK = /^\s*[↑↓] \d+ more lines?$/;
const NO_CURSOR: Cursor = { x: 0, y: 0, visible: false, shape: 0 };
const KINDS = { numbered: 'a menu', list: 'a menu', buttons: 'a row of buttons', keys: 'choices with keys' };
const LINE_QUESTIONS = [
  [YES_OR_NO, 'a yes-or-no question'],
  [SECRET, 'a password prompt'],
  [PRESS_A_KEY, 'a request to press a key'],
] as const;

const isSelected = ({ options }: Choices) => options.some(({ selected }) => selected);
const rowsAfter = (rows: readonly Row[], { last }: Choices) => rows.filter(({ y }) => y > last);
const upTo = (page: Page, end: number): Page => ({ ...page, lines: page.lines.slice(0, end) });

/** A row's text, after that of the row that it has wrapped from. */
function unwrapped(lines: readonly Line[], y: number): string {
  const line = lines[y];
  return line ? (continuesPrevious(line.row) ? (lines[y - 1]?.columns(0) ?? '') : '') + unboxed(line.text) : '';
}

/** A question that ends at the cursor, as `read` and `sudo` ask them. */
export function lineQuestion(page: Page): DialogMatch | undefined {
  const { lines, cursor } = page;
  if (!lines[cursor.y]?.text) return undefined;
  const text = unwrapped(lines, cursor.y);
  const answers = answersIn(text);
  const listed = LISTED.test(text);
  const asks = asksConsent(answers)
    ? listed || /[?:>]\s*\w{0,3}$/.test(text)
    : listed && /\p{L} ?[?？] ?[[(]/u.test(text);
  const listsKeys = cursor.visible && asks;
  const kind = LINE_QUESTIONS.find(([pattern]) => pattern.test(text))?.[1] ?? (listsKeys ? KINDS.keys : undefined);
  return kind ? { kind, page, end: cursor.y + 1, atCursor: true, answers, method: 'line' } : undefined;
}

/** A yes-or-no question whose answer is typed on a line of its own, after a bare sign or an indent. */
export function questionAbove(page: Page): DialogMatch | undefined {
  const { lines, cursor } = page;
  const [above, own] = [contentRows(lines.slice(0, cursor.y)).at(-1), lines[cursor.y]?.text ?? ''];
  const isLast = cursor.visible && cursor.x > 0 && !lines.slice(cursor.y + 1).some(({ text }) => text);
  if (!above || !isLast || cursor.y - above.y > 2 || !/^\s*[>❯›»]? ?(y|ye|yes|n|no)?$/i.test(own)) return undefined;
  const text = unwrapped(lines, above.y);
  const answers = answersIn(text);
  const isOpen = YES_OR_NO.test(text) && /([\])]|\/n)[\s?:]*$/i.test(text) && asksConsent(answers);
  if (!isOpen || isEdge(lines[cursor.y - 1]?.text ?? '')) return undefined;
  return { kind: 'a yes-or-no question', page, end: above.y + 1, atCursor: true, answers, method: 'line' };
}

/** Finds a question just before the cursor, as `rm -i` asks. It is not for agents, whose prose may pause at one. */
export function openQuestion(page: Page): DialogMatch | undefined {
  const { x, y, visible } = page.cursor;
  const asks = visible && /\S\? (y|ye|yes|n|no)?$/i.test(page.lines[y]?.columns(0, x).padEnd(x) ?? '');
  return asks ? { kind: 'a question', page, end: y + 1, atCursor: true, method: 'line' } : undefined;
}

/** Finds any menu at the end of the screen. The caller must judge whether the menu is live. */
export function finalMenu({ lines, width }: Page): Choices | undefined {
  const [choices] = choicesIn(lines, width);
  const isLast = choices?.shape === 'list' && rowsAfter(contentRows(lines), choices).length === 0;
  return isLast && SELECTOR.test(`${choices.pointer} x`) ? choices : undefined;
}

/** Whether the words in and around a set of choices say that it is a question. */
function asksSomething(choices: Choices, rows: readonly Row[]): boolean {
  const { shape, options, pointer, styled } = choices;
  const hints = rowsAfter(rows, choices).slice(0, HINT_LINES);
  const hinted = CHOICE_KEYS.test(hints.map(({ text }) => text.trim()).join(' '));
  const asked = /[?？]$/.test(rows.findLast(({ y }) => y < choices.first)?.text ?? '');
  const selector = SELECTOR.test(`${pointer} x`);
  if (asksConsent(options)) return true;
  if (shape === 'numbered')
    return hinted || selector || (isSelected(choices) && options.length > 1 && (asked || styled));
  if (shape === 'keys') return asked;
  if (shape === 'list' && hinted) return true;
  return (asked || hinted) && (selector || styled);
}

/** Whether these choices came when the input box went. Then they need no words that canopy knows. */
function tookPlaceOfBox({ first, last }: Choices, { lines }: Page, { beforeBoxLeft }: Memory): boolean {
  const isOld = ({ text }: Line) => beforeBoxLeft?.some((line) => line.text === text);
  return beforeBoxLeft !== undefined && !lines.slice(first, last + 1).every(isOld);
}

function isEchoOf(message: string, { options }: Choices): boolean {
  const [first, second] = options.map(({ label }) => label);
  return Boolean(first && second && message.trimStart().startsWith(first) && message.includes(second));
}

/** Choices that wait for a key. They are near the bottom, unless something shows that they are no quotation. */
function liveChoices(page: Page, memory: Memory, anywhere: boolean): DialogMatch | undefined {
  const { lines, width, cursor } = page;
  const rows = contentRows(lines);
  const endsInField = cursor.visible && cursor.y === rows.at(-1)?.y && /[:?>]$/.test(rows.at(-1)?.text ?? '');
  const isLive = (choices: Choices) => {
    if (isEchoOf(memory.sent, choices)) return false;
    const after = rowsAfter(rows, choices).length;
    const isNew = !cursor.visible && tookPlaceOfBox(choices, page, memory);
    if (after > (cursor.visible && choices.shape !== 'numbered' ? HINT_LINES : LINES_AFTER))
      return (isNew || (anywhere && choices.styled)) && asksSomething(choices, rows);
    if (endsInField && choices.method === 'key' && choices.options.length > 1) return true;
    return asksSomething(choices, rows) || (isNew && choices.shape === 'list' && POINTER.test(choices.pointer ?? ''));
  };
  const choices = choicesIn(lines, width).find(isLive);
  const method = choices?.method === 'key' && cursor.visible && cursor.y >= choices.last ? 'line' : undefined;
  return choices && { kind: KINDS[choices.shape], page, end: lines.length, choices, method };
}

/** Finds choices in a box that is drawn over other text. */
function overlay({ lines }: Page, memory: Memory): DialogMatch | undefined {
  for (const { top, bottom, left, right } of boxesIn(lines).reverse()) {
    if (left < 2) continue;
    const inside = lines.slice(top, bottom + 1).map((line) => line.crop(left, right + 1));
    const found = liveChoices({ lines: inside, width: right + 1 - left, cursor: NO_CURSOR }, memory, true);
    if (found) return found;
  }
  return undefined;
}

/** A menu, buttons or keys to choose by, on a screen that shows no input prompt. */
export function choiceDialog(page: Page, memory: Memory): DialogMatch | undefined {
  const { lines, cursor } = page;
  const found = (cursor.visible ? undefined : overlay(page, memory)) ?? liveChoices(page, memory, !cursor.visible);
  if (found) return found;
  const end = lines.length;
  const tail = contentRows(lines).slice(cursor.visible ? -HINT_LINES : -HINT_LINES - 1);
  const asking = cursor.visible ? undefined : tail.findLast(({ text }) => YES_OR_NO.test(text));
  if (asking && (asking === tail.at(-1) || memory.beforeBoxLeft) && !memory.sent.includes(asking.text.trim().slice(2)))
    return { kind: 'a yes-or-no question', page, end: asking.y + 1, answers: answersIn(asking.text), method: 'key' };
  const hinted = cursor.visible ? undefined : tail.map((row) => hintedChoices(lines, row)).findLast(Boolean);
  if (hinted && memory.beforeBoxLeft && tookPlaceOfBox(hinted, page, memory) && !isEchoOf(memory.sent, hinted))
    return { kind: KINDS.keys, page, end, choices: hinted };
  const hints = tail.slice(-HINT_LINES).map(({ text }) => text.trim());
  return CHOICE_KEYS.test(hints.join(' ')) ? { kind: 'keys for making a choice', page, end } : undefined;
}

/** Whether a question in a frame came when the input box went. Its choices may have a shape that canopy cannot read. */
export function asksInFrame({ lines }: Page, { beforeBoxLeft, sent }: Memory): boolean {
  const isNew = ({ y, text }: Row) =>
    !beforeBoxLeft?.some((line) => line.text === lines[y]?.text) && !sent.includes(text.trim().slice(2));
  const isFramedQuestion = ({ y, text }: Row) =>
    /[?？]$/.test(text) && /^\s*[│┃║|].*[│┃║|]$/.test(lines[y]?.text ?? '');
  const rows = beforeBoxLeft ? contentRows(lines).slice(-2 * LINES_AFTER) : [];
  return rows.some((row) => isFramedQuestion(row) && isNew(row));
}

interface LivePrompt {
  top: number;
  bottom: number;
  framed: boolean;
  hasCaret: boolean;
}

/** Finds a live dialog above the prompt. Its frame starts at the margin, which that of a quoted dialog does not. */
function framedAbove(page: Page, prompt: LivePrompt, choices: Choices | undefined): DialogMatch | undefined {
  const { lines } = page;
  const end = prompt.top;
  const rows = contentRows(lines.slice(0, end));
  const frame = lines.slice(0, end).findLastIndex(({ text }) => /^[^\s│╰└╌]/.test(text) && !NUMBERED.test(text));
  const opening = lines[frame]?.text ?? '';
  const ruled = /^─+$/.test(opening);
  if (ruled && rows.some(({ y, text }) => y > frame && SCROLL_MARK.test(text)))
    return { kind: 'a scrolling panel above the prompt', page, end, choices };
  if (!choices || choices.options.length < 2) return undefined;
  const after = rowsAfter(rows, choices).length;
  const [selected, consent] = [isSelected(choices), asksConsent(choices.options)];
  const answeredAtPrompt = !prompt.framed && choices.method === 'key' && after === 0 && consent;
  if (answeredAtPrompt) return { kind: 'a menu above the prompt', page, end, choices, method: 'line' };
  const boxed = /^[╭┌]/.test(opening) && (selected || choices.shape === 'keys');
  const framed = frame < choices.first && after <= LINES_AFTER && (ruled || boxed);
  const live = choices.shape === 'numbered' ? selected || consent : consent && (selected || boxed);
  return framed && live ? { kind: 'a menu above the prompt', page, end, choices } : undefined;
}

/** Finds a dialog on a screen that still shows its input box. An answer may quote one there, so words are not enough. */
export function dialogBeside(page: Page, prompt: LivePrompt, memory: Memory): DialogMatch | undefined {
  const above = upTo(page, prompt.top);
  const all = choicesIn(above.lines, page.width);
  const framed =
    framedAbove(
      page,
      prompt,
      all.find(({ shape }) => shape === 'numbered'),
    ) ?? framedAbove(page, prompt, all[0]);
  if (framed || !memory.inTurn) return framed;
  const boxIsDeaf = memory.caretExpected && !prompt.hasCaret;
  const rows = contentRows(above.lines);
  const isLive = (choices: Choices) =>
    !isEchoOf(memory.sent, choices) &&
    rowsAfter(rows, choices).length <= LINES_AFTER &&
    (boxIsDeaf ? asksSomething(choices, rows) : choices.styled && asksConsent(choices.options));
  const over = overlay(page, memory);
  if (over?.choices && (boxIsDeaf || over.choices.styled)) return over;
  const hinted = () => rows.slice(-HINT_LINES).flatMap((row) => hintedChoices(above.lines, row) ?? []);
  const choices = all.find(isLive) ?? hinted().findLast(isLive);
  return choices && { kind: `${KINDS[choices.shape]} above the prompt`, page, end: prompt.top, choices };
}

/** Finds the options of a dialog that only a rule has recognised. */
export function likelyChoices(page: Page, end: number): Choices | undefined {
  const { lines, width } = upTo(page, end);
  const rows = contentRows(lines);
  return choicesIn(lines, width).find(
    (choices) => choices.shape === 'numbered' && rowsAfter(rows, choices).length <= LINES_AFTER,
  );
}
