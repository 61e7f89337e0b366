import fuzzysort from 'fuzzysort';
import type { App } from '../core/app.ts';
import { widthOf } from '../core/compositor/text.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from './dialog.ts';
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
  aside?: string;
  /** Searched, and not shown. */
  alias?: string | undefined;
  choose(): unknown;
}

function search(items: PickerItem[], query: string): PickerItem[] {
  const named = fuzzysort.go(query, items, { keys: ['label', 'alias'], limit: MAX_MATCHES, threshold: 0 });
  // A sentence holds almost any few letters in order, so a detail must have the very words.
  const described = items.filter(({ detail }) => detail && hasWords(detail, query));
  return [...new Set([...named.map(({ obj }) => obj), ...described])];
}

function rowOf({ label, tone, detail, aside }: PickerItem, labelCols: number): Line {
  return [
    {
      text: label + ' '.repeat(Math.max(0, labelCols - widthOf(label))),
      tone,
      yields: detail ? undefined : 'truncate-end',
    },
    detail && { text: `  ${detail}`, tone: 'muted', yields: 'truncate-end' },
    SPACER,
    aside && { text: ` ${aside} `, tone: 'accent' },
  ];
}

class Picker extends Dialog {
  private readonly list: List<PickerItem>;

  constructor(
    app: App,
    private readonly title: string,
    items: PickerItem[],
  ) {
    super(app);
    const widest = items.reduce((most, { label, detail }) => Math.max(most, detail ? widthOf(label) : 0), 0);
    this.list = new List<PickerItem>(
      {
        row: (item) => rowOf(item, Math.min(MAX_LABEL_COLS, widest)),
        filter: search,
        typeToSearch: true,
        choose: (item) => this.choose(item),
        highlight: ({ tone = 'plain' }) => highlightIn(tone === 'plain' ? 'accent' : tone),
        empty: 'Nothing matches.',
        maxRows: MAX_ROWS,
      },
      items,
    );
  }

  protected render(): DialogView {
    const { title, list } = this;
    const keys = [
      { keys: ['Enter'], does: 'choose', run: () => list.selected && this.choose(list.selected) },
      { keys: CANCEL_KEYS, does: 'cancel' },
    ];
    return { title, cols: 88, body: [list], keys, focus: list };
  }

  private choose(item: PickerItem): unknown {
    this.close();
    return item.choose();
  }
}

/** A list with fuzzy search. */
export function pick(app: App, { title, items }: { title: string; items: PickerItem[] }): void {
  app.open(new Picker(app, title, items));
  // The first search indexes the items, which takes long for a repository's files. It is done once the box is up.
  setTimeout(() => search(items, 'e'), INDEX_AFTER_MS);
}
