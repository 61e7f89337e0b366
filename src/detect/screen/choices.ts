// Finds sets of choices by their shape: rows that line up, of which one stands out; buttons; or labels with keys.
// Whether a set is live, or only quoted, is for dialog.ts to say.

import { hintedIn, type Keyed, keyedIn, numberedIn } from './keyed.ts';
import { collapse, isEdge, type Line, unboxed, withoutScrollBar } from './line.ts';
import { approves, asksConsent, type Method, type Option, refuses } from './options.ts';
import { backdrop, emphasised, highlighted, isFaint } from './styles.ts';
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
const LEAD = /^\s*((?:(?:[[(][ xX*•●][\])]|[>›❯▸▶→]?[^\p{L}\p{N}\s][\ufe0e\ufe0f]?) +){0,2})(?=\S)/u;
const NUMBER = /^\s*([^\p{L}\p{N}\s[(] *)?[[(]?(\d{1,2})([.)\]]) +(?=\S)/u;
const HOLLOW = /^([○◯◇☐□]|[[(] [\])])$/;
const SCROLL_SIGN = /[↑↓]/;
/** A question, or a command after a shell's sign. */
const NO_OPTION = /[?:？：]$|^\s*[$?] /;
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
  const marked = pointed >= 0 ? pointed : highlighted(styles, above ? backdrop(above) : 0);
  // Prose has emphasis too, so it marks a selection only among short, bare labels for yes and no.
  const areButtons = items.every(({ sign, label }) => !sign && label.length <= MAX_BUTTON_LENGTH) && asksConsent(items);
  const selected = marked < 0 && areButtons && shape !== 'keys' ? emphasised(styles) : marked;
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
  let listsMark: string | undefined;
  for (const [at, { y, text }] of [...rows.entries()].reverse()) {
    const [lead, sign = '', key, mark] = NUMBER.exec(text) ?? [];
    if (!lead || numberedIn(text).length > 0) continue;
    listsMark ??= mark;
    const [next] = items;
    if (next && (Number(key) !== Number(next.key) - 1 || mark !== listsMark)) break;
    // A description may follow the label in a column of its own.
    const [label = ''] = text.slice(lead.length).split(/ {2,}/);
    const item = { x: lead.length, y, sign: SCROLL_SIGN.test(sign) ? '' : sign.trim(), label, key };
    const belongs = (row: Row) => !NUMBER.test(row.text) && row.text.search(/\S/) >= lead.search(/\d/);
    const end = readOn(item, rows, at, width, belongs);
    // A command above the options can wrap so that a row starts with a number. Hardly any list starts at 0.
    if (next && Number(key) === 0 && end + 1 < next.y) break;
    last = Math.max(last, end);
    items.unshift(item);
  }
  return items.length > 0 ? [choicesOf(lines, 'numbered', items, last)] : [];
}

function listItem({ y, text }: Row): Item {
  const [lead = '', sign = ''] = LEAD.exec(text) ?? [];
  return { x: lead.length, y, sign: sign.trim(), label: text.slice(lead.length) };
}

/** Leaves out the faint line of description that each option may have below it. */
function withoutDescriptions(lines: readonly Line[], items: readonly Item[]): readonly Item[] {
  const isDescription = ({ x, y, sign }: Item) => !sign && isFaint((lines[y] as Line).cell(x).style);
  const alternates = items.length > 2 && items.every((item, index) => isDescription(item) === (index % 2 === 1));
  return alternates ? items.filter((_, index) => index % 2 === 0) : items;
}

/** Takes numbers that have no dot or bracket for the options' keys. */
function withBareNumbers(items: readonly Item[]): readonly Item[] {
  const counts = items.every(({ label }, index) => label.startsWith(`${index + 1} `));
  return counts ? items.map((item, index) => ({ ...item, key: `${index + 1}`, label: item.label.slice(2) })) : items;
}

function listOf(lines: readonly Line[], run: readonly Item[], last: number): Choices | undefined {
  const items = withBareNumbers(withoutDescriptions(lines, run));
  // With no sign to set the options apart, the text above them lines up with them too.
  const isBare = items.every(({ sign }) => !sign) && asksConsent(items);
  const own = isBare ? items.slice(items.findIndex((item) => approves(item) || refuses(item))) : items;
  return [own, items]
    .map((each) => choicesOf(lines, 'list', each, last))
    .find(({ options }) => options.some(({ selected }) => selected));
}

/** Runs of rows whose labels line up, and of which one is selected. `gap` blank rows lie between two options. */
function lists(lines: readonly Line[], rows: readonly Row[], width: number, gap: number): Choices[] {
  const found: Choices[] = [];
  const isOption = ({ text }: Row) => !NO_OPTION.test(text) && !NUMBERED.test(text) && !CHOICE_KEYS.test(text);
  for (let at = 0; at < rows.length; at++) {
    const items: Item[] = [];
    let [last, next] = [-1, at];
    for (let row = rows[next]; row && isOption(row); row = rows[next]) {
      const item = listItem(row);
      if (items[0] && (row.y !== last + 1 + gap || item.x !== items[0].x)) break;
      last = readOn(item, rows, next, width, (below) => listItem(below).x > item.x && !listItem(below).sign);
      next += last - row.y + 1;
      items.push(item);
    }
    if (items.length < 2) continue;
    const list = listOf(lines, items, last);
    // Paragraphs are spaced out too, so such a list must offer a yes and a no, or have keys for choosing below it.
    if (list && (gap === 0 || asksConsent(list.options) || CHOICE_KEYS.test(rows[next]?.text ?? ''))) found.push(list);
    at = next - 1;
  }
  return found;
}

const itemsAt = (y: number, keyed: readonly Keyed[]): Item[] => keyed.map((each) => ({ ...each, y, sign: '' }));

/** Choices that a row only hints at. Hints also stand below a menu, so these count where there are no others. */
export function hintedChoices(lines: readonly Line[], { y, text }: Row): Choices | undefined {
  const items = itemsAt(y, hintedIn(text));
  return items.length > 0 ? choicesOf(lines, 'keys', items, y) : undefined;
}

/** Labels with keys, in one row or in several that follow one another. */
function keyed(lines: readonly Line[], rows: readonly Row[]): Choices[] {
  const runs: Item[][] = [];
  for (const items of rows.map(({ y, text }) => itemsAt(y, keyedIn(text)))) {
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
  const stacked = [0, 1].flatMap((gap) => lists(lines, rest, width, gap));
  return [...withKeys, ...stacked, ...sideBySide].sort((one, other) => other.last - one.last);
}
