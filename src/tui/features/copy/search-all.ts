// One search over the history of every pane in the project.
import type { HistoryMatch } from '../../../protocol/requests/search.ts';
import { foldingFor } from '../../../terminal/wrapping.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { ask } from '../../widgets/ask.ts';
import { openDialog } from '../../widgets/dialog.ts';
import type { Line } from '../../widgets/line.tsx';
import { List } from '../../widgets/list.ts';

const MOST_FOR_A_PANE = 200;
const MAX_NAME_COLS = 20;
const MAX_ROWS = 20;
const COLS = 120;

/** Shows a match in its pane. */
type Visit = (match: HistoryMatch, query: string) => unknown;

/** The text before the match gives way first, so that the match is always in view. */
function matchLine(whole: string, query: string, cols: number): Line {
  const text = whole.trimStart();
  const at = foldingFor(query)(text).indexOf(query);
  if (at < 0) return [{ text, yields: 'truncate-end' }];
  const [before, match, after] = [text.slice(0, at), text.slice(at, at + query.length), text.slice(at + query.length)];
  const room = Math.max(Math.floor(cols / 4), cols - widthOf(match + after));
  return [
    { text: before, cols: Math.min(widthOf(before), room), yields: 'truncate-start' },
    { text: match, tone: 'warning', bold: true },
    { text: after, yields: 'truncate-end' },
  ];
}

async function showMatches(app: App, query: string, visit: Visit): Promise<void> {
  const { matches, more } = await app.host.request('history.search', { query, limit: MOST_FOR_A_PANE });
  if (matches.length === 0) return app.say(`"${query}" is in no pane's history.`);
  const panes = [...new Set(matches.map(({ pane }) => pane))];
  const nameCols = Math.min(MAX_NAME_COLS, Math.max(...panes.map(widthOf)));
  const choose = (match: HistoryMatch) => {
    dialog.close();
    return visit(match, query);
  };
  const list = new List<HistoryMatch>({
    row: ({ pane, text }, { above, cols }) => [
      { text: pane, cols: nameCols, ...(above?.pane === pane ? { tone: 'muted' } : { tone: 'accent', bold: true }) },
      { text: '  ' },
      ...matchLine(text, query, cols - nameCols - 2),
    ],
    text: ({ pane, text }) => `${pane} ${text}`,
    choose,
    maxRows: MAX_ROWS,
  });
  list.items = panes.flatMap((name) => matches.filter(({ pane }) => pane === name).reverse());
  const found = `${counted(matches.length, 'line')} in ${counted(panes.length, 'pane')}, newest first`;
  const dialog = openDialog(app, (self) => ({
    title: `Search: ${query}`,
    detail: more > 0 ? `${found}; ${more} older left out` : found,
    cols: COLS,
    body: [list],
    keys: [
      { keys: ['Enter'], does: 'go there', run: () => list.selected && choose(list.selected) },
      { keys: ['q'], does: 'close', run: () => self.close() },
    ],
    focus: list,
  }));
}

let lastQuery = '';

export function searchAllPanes(app: App, visit: Visit): void {
  ask(app, { title: 'Search every pane', value: '', placeholder: lastQuery, verb: 'search' }, (query) => {
    lastQuery = query || lastQuery;
    return lastQuery && showMatches(app, lastQuery, visit);
  });
}
