import fuzzysort from 'fuzzysort';
import type { App } from '../core/app.ts';
import { widthOf } from '../core/compositor/text.ts';
import { CANCEL_KEYS, openDialog } from './dialog.ts';
import { type Line, SPACER } from './line.tsx';
import { highlightIn, List } from './list.ts';
import { hasWords } from './list-model.ts';
import type { Tone } from './theme.ts';

const MAX_ROWS = 16;
const MAX_MATCHES = 500;
const MAX_LABEL_COLS = 28;
const INDEX_AFTER_MS = 20;

export interface PickerItem {
  label: string;
  tone?: Tone | undefined;
  detail?: string;
  /** At the right edge, and not searched. */
  aside?: string | Line;
  /** Searched, and not shown. */
  alias?: string | undefined;
  choose(): unknown;
}

export function searchItems<Item extends PickerItem>(items: Item[], query: string): Item[] {
  const bounds = { limit: MAX_MATCHES, threshold: 0 };
  // The longest lists have no aliases, and a search by one key is several times quicker.
  const named = items.some(({ alias }) => alias)
    ? fuzzysort.go(query, items, { keys: ['label', 'alias'], ...bounds })
    : fuzzysort.go(query, items, { key: 'label', ...bounds });
  // A sentence holds almost any few letters in order, so a detail must have the very words.
  const described = items.filter(({ detail }) => detail && hasWords(detail, query));
  return [...new Set([...named.map(({ obj }) => obj), ...described])];
}

/** The width that lines up the details. */
export const labelColsOf = (items: PickerItem[]): number =>
  Math.min(
    MAX_LABEL_COLS,
    items.reduce((most, { label, detail }) => Math.max(most, detail ? widthOf(label) : 0), 0),
  );

export function pickerRow({ label, tone, detail, aside }: PickerItem, labelCols: number): Line {
  const text = label + ' '.repeat(Math.max(0, labelCols - widthOf(label)));
  return [
    { text, tone, yields: detail ? undefined : 'truncate-end' },
    detail && { text: `  ${detail}`, tone: 'muted', yields: 'truncate-end' },
    SPACER,
    ...(Array.isArray(aside) ? aside : [aside && { text: ` ${aside} `, tone: 'accent' as const }]),
  ];
}

/** Opens a list with fuzzy search. */
export function pick(app: App, { title, items }: { title: string; items: PickerItem[] }): void {
  const labelCols = labelColsOf(items);
  const choose = (item: PickerItem) => {
    dialog.close();
    return item.choose();
  };
  const list = new List<PickerItem>({
    row: (item) => pickerRow(item, labelCols),
    filter: searchItems,
    typeToSearch: true,
    choose,
    highlight: ({ tone = 'plain' }) => highlightIn(tone === 'plain' ? 'accent' : tone),
    empty: 'Nothing matches.',
    maxRows: MAX_ROWS,
  });
  list.items = items;
  const keys = [
    { keys: ['Enter'], does: 'choose', run: () => list.selected && choose(list.selected) },
    { keys: CANCEL_KEYS, does: 'cancel' },
  ];
  const dialog = openDialog(app, () => ({ title, cols: 88, body: [list], keys, focus: list }));
  // The first search indexes the items, which takes long for a repository's files. It is done once the box is up.
  setTimeout(() => searchItems(items, 'e'), INDEX_AFTER_MS);
}
