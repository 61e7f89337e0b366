// Finds sets of choices by their shape: rows that line up, of which one stands out; buttons; or labels with keys.
// Whether a set is live, or only quoted, is for dialog.ts to say.
import { collapse, isEdge, type Line, unboxed, withoutScrollBar } from './line.ts';
import { approves, asksConsent, type Method, type Option } from './options.ts';
import { backdrop, highlighted } from './styles.ts';
import { CHOICE_KEYS, NUMBERED, SELECTOR } from './wording.ts';

export interface Choices {
  shape: 'numbered' | 'list' | 'buttons' | 'keys';
  /** The rows that they take. */
  first: number;
  last: number;
  options: Option[];
  method: Method;
  /** The sign in front of the selected option, if a sign is what marks it. */
  pointer: string | undefined;
  /** Whether the selected option's label looks unlike the others, as it would not in quoted text. */
  styled: boolean;
}

export interface Row {
  y: number;
  text: string;
}

/** An option as it was found. `x` is the column of its label, and `sign` what stands before that. */
interface Item {
  x: number;
  y: number;
  sign: string;
  label: string;
  key?: string | undefined;
}

/** One or two signs of any kind, or a tick box, before a label. */
const LEAD = /^\s*((?:(?:[[(][ xX*•●][\])]|[^\p{L}\p{N}\s][\ufe0e\ufe0f]?) +){0,2})(?=\S)/u;
const NUMBER = /^\s*([^\p{L}\p{N}\s[(] *)?[[(]?(\d{1,2})[.)\]] +(?=\S)/u;
const HOLLOW = /^([○◯◇☐□]|[[(] [\])])$/;
const SCROLL_SIGN = /[↑↓]/;
/** As in `[y] Approve`, `(Y)es` and `y) yes`. */
const KEYED =
  /(?:[[(]([a-z])[\])]( ?)|(?<=^|\s)([a-z])(?:\)|:| =) )(\p{L}.*?)(?=\s*(?:[/,|·•]|\s\s|\s[[(]|[?:>]?\s*$))/giu;
const BUTTON_GAP = /( {2,}| [/|·•] |(?<=[\]>]) (?=[[<]))/;
const MAX_BUTTON_LENGTH = 32;
/** A line that ends this close to the right edge may have wrapped. */
const MARGIN = 5;

export const contentRows = (lines: readonly Line[]): Row[] =>
  lines
    .map((line, y) => ({ y, text: withoutScrollBar(unboxed(line.text)) }))
    .filter(({ text }) => text && !isEdge(text));

/** The index of the one item whose sign differs from those of the rest, or -1. */
function pointedAt(items: readonly Item[]): number {
  const signs = items.map(({ sign }) => sign);
  const kinds = [...new Set(signs)];
  const lone = kinds.filter((sign) => sign && signs.indexOf(sign) === signs.lastIndexOf(sign));
  const filled = lone.filter((sign) => !HOLLOW.test(sign));
  const sign = kinds.length === 2 && filled.length === 1 ? filled[0] : lone.find((each) => SELECTOR.test(`${each} x`));
  return sign === undefined ? -1 : signs.indexOf(sign);
}

function choicesOf(lines: readonly Line[], shape: Choices['shape'], items: readonly Item[], last: number): Choices {
  const { x = 0, y: first = 0 } = items[0] ?? {};
  const styles = items.flatMap((item) => lines[item.y]?.cell(item.x).style ?? []);
  const above = lines[first - 1]?.cell(x).style;
  const pointed = pointedAt(items);
  const selected = pointed >= 0 ? pointed : highlighted(styles, above ? backdrop(above) : 0);
  const looks = styles.map(({ fg, bg }) => `${fg} ${bg}`);
  const isColumn = shape === 'numbered' ? selected >= 0 : shape === 'list';
  return {
    shape,
    first,
    last,
    options: items.map(({ label, key }, index) => ({
      number: shape === 'numbered' ? Number(key) : index + 1,
      label: collapse(label),
      key,
      selected: index === selected,
    })),
    method: isColumn ? 'column' : shape === 'buttons' ? 'row' : 'key',
    pointer: items[pointed]?.sign,
    styled: selected >= 0 && looks.length > 1 && looks.filter((look) => look === looks[selected]).length === 1,
  };
}

/** Adds the rows onto which an option's label has wrapped, and passes over its description. Returns its last row. */
function readOn(item: Item, rows: readonly Row[], at: number, width: number, belongs: (row: Row) => boolean): number {
  let wrapping = true;
  let last = rows[at] as Row;
  for (const row of rows.slice(at + 1)) {
    if (row.y !== last.y + 1 || !belongs(row) || CHOICE_KEYS.test(row.text)) break;
    const [word = ''] = row.text.trim().split(' ');
    // What follows an approval is part of what it grants.
    wrapping &&= approves(item) || last.text.length + word.length + 1 > width - MARGIN;
    if (wrapping) item.label += ` ${row.text.trim()}`;
    last = row;
  }
  return last.y;
}

/** The last numbered list. */
function numbered(lines: readonly Line[], rows: readonly Row[], width: number): Choices[] {
  const items: Item[] = [];
  let last = -1;
  for (const [at, { y, text }] of [...rows.entries()].reverse()) {
    const [lead, sign = '', key] = NUMBER.exec(text) ?? [];
    if (!lead) continue;
    if (items[0] && Number(key) !== Number(items[0].key) - 1) break;
    // A description may follow the label in a column of its own.
    const [label = ''] = text.slice(lead.length).split(/ {2,}/);
    const item = { x: lead.length, y, sign: SCROLL_SIGN.test(sign) ? '' : sign.trim(), label, key };
    const belongs = (row: Row) => !NUMBER.test(row.text) && row.text.search(/\S/) >= lead.search(/\d/);
    last = Math.max(last, readOn(item, rows, at, width, belongs));
    items.unshift(item);
  }
  return items.length > 0 ? [choicesOf(lines, 'numbered', items, last)] : [];
}

function listItem({ y, text }: Row): Item {
  const [lead = '', sign = ''] = LEAD.exec(text) ?? [];
  return { x: lead.length, y, sign: sign.trim(), label: text.slice(lead.length) };
}

/** Runs of rows whose labels line up, and of which one is selected. */
function lists(lines: readonly Line[], rows: readonly Row[], width: number): Choices[] {
  const found: Choices[] = [];
  const isOption = ({ text }: Row) => !/[?:]$/.test(text) && !NUMBERED.test(text) && !CHOICE_KEYS.test(text);
  for (let at = 0; at < rows.length; at++) {
    const items: Item[] = [];
    let last = -1;
    for (let next = at, row = rows[next]; row && isOption(row); row = rows[next]) {
      const item = listItem(row);
      if (items[0] && (row.y !== last + 1 || item.x !== items[0].x)) break;
      last = readOn(item, rows, next, width, (below) => listItem(below).x > item.x && !listItem(below).sign);
      next += last - row.y + 1;
      items.push(item);
    }
    const list = items.length > 1 ? choicesOf(lines, 'list', items, last) : undefined;
    if (list?.options.some(({ selected }) => selected)) found.push(list);
    if (list) at += last - list.first;
  }
  return found;
}

/** The labels in a text that come with a letter to press. */
export function keyedIn({ y, text }: Row): Item[] {
  return [...text.matchAll(KEYED)].map(({ 1: bracketed, 2: gap, 3: bare, 4: rest = '', index }) => ({
    x: index,
    y,
    sign: '',
    label: bracketed && !gap ? bracketed + rest : rest,
    key: (bracketed ?? bare)?.toLowerCase(),
  }));
}

/** Labels with keys, in one row or in several that follow one another. */
function keyed(lines: readonly Line[], rows: readonly Row[]): Choices[] {
  const runs: Item[][] = [];
  for (const items of rows.map(keyedIn)) {
    const run = runs.at(-1);
    if (items[0] && run?.at(-1)?.y === items[0].y - 1) run.push(...items);
    else if (items[0]) runs.push(items);
  }
  return runs
    .filter((items) => items.length > 1 && new Set(items.map(({ key }) => key)).size === items.length)
    .map((items) => choicesOf(lines, 'keys', items, items.at(-1)?.y ?? 0));
}

/** Short labels side by side. Hints about keys may follow them. */
function buttons(lines: readonly Line[], { y, text }: Row): Choices[] {
  const items: Item[] = [];
  let x = 0;
  for (const [index, piece] of text.split(BUTTON_GAP).entries()) {
    const [, lead = '', label = ''] = /^([^\p{L}]*)(.*?)[\s\]>)]*$/u.exec(piece) ?? [];
    const sign = lead.replace(/[\s[(]|<(?= ?$)/g, '');
    if (index % 2 === 0 && /^(ctrl|esc|enter|tab|shift)\b/i.test(label) && items.length > 0) break;
    if (index % 2 === 0 && label && !/[?:]$/.test(label)) items.push({ x: x + lead.length, y, sign, label });
    x += piece.length;
  }
  if (items.length < 2 || items.some(({ label }) => label.length > MAX_BUTTON_LENGTH)) return [];
  const row = choicesOf(lines, 'buttons', items, y);
  return row.styled || row.pointer || asksConsent(row.options) ? [row] : [];
}

/** Every set of choices on these lines, from the bottom up. */
export function choicesIn(lines: readonly Line[], width: number): Choices[] {
  const rows = contentRows(lines);
  const withKeys = [...numbered(lines, rows, width), ...keyed(lines, rows)];
  const rest = rows.filter(({ y }) => !withKeys.some(({ first, last }) => y >= first && y <= last));
  const sideBySide = rest.flatMap((row) => (/\S( {2}| [/|·•[<])/.test(row.text) ? buttons(lines, row) : []));
  return [...withKeys, ...lists(lines, rest, width), ...sideBySide].sort((one, other) => other.last - one.last);
}
