import type { Rect } from '../../../layout/rect.ts';
import type { Badge, PaneView, View } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { broadcastRole } from '../../core/chrome/frame-look.ts';
import { elapsed, PARKED, stateLook } from '../../core/chrome/states.ts';
import { starterKeys, Tips } from '../../core/chrome/welcome.tsx';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { styleOf } from '../../widgets/theme.ts';
import { Card, type CardProps, cardHeight, type Density, hiddenAlarm, ProjectLine } from './sidebar-card.tsx';
import { openEntry, type SidebarEntry, sidebarEntries } from './sidebar-entries.ts';

const DENSITIES: Density[] = ['spacious', 'full', 'brief', 'line'];
const MAX_PROJECT_ROWS = 5;
const FOCUS_BAR = '▌'.charCodeAt(0);

const NARROWEST = 25;

function inRows(badges: Badge[], cols: number): Badge[][] {
  const rows: Badge[][] = [];
  for (const badge of badges) {
    const last = rows.at(-1);
    if (last && widthOf([...last, badge].map(({ text }) => text).join('  ')) <= cols) last.push(badge);
    else rows.push([badge]);
  }
  return rows;
}

function cardFor(
  { key, pane, worktree }: SidebarEntry,
  view: View,
  selected: string | undefined,
  density: Density,
): CardProps {
  const role = pane && broadcastRole(pane, view);
  // Panes that share a worktree would all repeat its figures.
  const first = !pane || view.panes.find((other) => other.worktree === pane.worktree) === pane;
  const files = first ? worktree : undefined;
  return {
    name: pane?.name ?? worktree?.name ?? '',
    nameTone: pane?.colour ?? (pane ? 'plain' : 'muted'),
    state: pane ? stateLook(pane) : PARKED,
    branch: worktree ? (worktree.branch ?? 'detached HEAD') : null,
    added: files?.added ?? 0,
    removed: files?.removed ?? 0,
    question: pane?.question ?? null,
    badges: inRows([...(pane?.badges ?? []), ...(files?.badges ?? [])], Math.max(view.area.x, NARROWEST) - 4),
    marker: role
      ? { text: role === 'held out' ? '» held' : '»', tone: role === 'held out' ? 'warning' : 'broadcast' }
      : null,
    selected: key === selected,
    density,
  };
}

function drawStateLine(
  app: App,
  canvas: Canvas,
  rect: Rect,
  pane: PaneView | undefined,
  alarm: Badge | undefined,
): void {
  const { x, y, cols } = rect;
  const { word, tone } = pane ? stateLook(pane) : PARKED;
  const aside = alarm ?? (pane && { text: pane.program, tone: 'muted' as const });
  const draw = (state: string) => {
    canvas.grid.fill(rect);
    const used = canvas.text(x, y, cols, state, styleOf(tone));
    if (aside) canvas.text(x + used, y, cols - used, ` · ${aside.text}`, styleOf(aside.tone));
  };
  if (!pane) return draw(word);
  const timeAt = word.length + 1;
  let shown = '';
  app.display.addClock(() => {
    const { text, holdsMs } = elapsed(Date.now() - pane.since);
    if (text.length !== shown.length) draw(`${word} ${text}`);
    else if (text !== shown) canvas.text(x + timeAt, y, cols - timeAt, text, styleOf(tone));
    shown = text;
    return holdsMs;
  });
}

const heightOf = (card: CardProps) => cardHeight(card) + (card.density === 'spacious' ? 1 : 0);

/** Draws as much of each card as fits, and if even one line each does not, those around the current one. Returns the rows used. */
function drawCards(
  app: App,
  canvas: Canvas,
  rect: Rect,
  entries: SidebarEntry[],
  selected: string | undefined,
): number {
  const { view } = app;
  const cardsAt = (density: Density) => entries.map((entry) => cardFor(entry, view, selected, density));
  const fits = (density: Density) =>
    entries.length <= rect.rows && cardsAt(density).reduce((sum, card) => sum + heightOf(card), 0) <= rect.rows;
  const density = DENSITIES.find(fits) ?? 'line';
  const page = entries.length > rect.rows ? Math.max(1, rect.rows - 1) : entries.length;
  const current = Math.max(
    0,
    entries.findIndex(({ key }) => key === (selected ?? view.focused)),
  );
  const start = page > 0 ? current - (current % page) : 0;
  let y = rect.y;
  for (const entry of entries.slice(start, start + page)) {
    const card = cardFor(entry, view, selected, density);
    const place = { ...rect, y, rows: cardHeight(card) };
    canvas.ink(place, Card, card);
    canvas.button(place, () => (entry.pane ? openEntry(app, entry) : app.run('sidebar', { argument: entry.key })));
    if (density !== 'line')
      drawStateLine(
        app,
        canvas,
        { x: rect.x + 3, y: y + 1, cols: rect.cols - 4, rows: 1 },
        entry.pane,
        hiddenAlarm(card),
      );
    if (entry.key === view.focused) canvas.grid.fill({ ...place, cols: 1 }, styleOf('accent'), FOCUS_BAR);
    y += heightOf(card);
  }
  if (page === entries.length) return y - rect.y;
  const range = `${start + 1}-${Math.min(start + page, entries.length)} of ${entries.length}`;
  canvas.text(rect.x + 3, rect.y + rect.rows - 1, rect.cols - 3, range, styleOf('muted'));
  return rect.rows;
}

function drawProjects(
  app: App,
  canvas: Canvas,
  rect: Rect,
  entries: SidebarEntry[],
  selected: string | undefined,
): number {
  const urgency = ({ key, project }: SidebarEntry) =>
    key === selected ? 3 : project?.waiting ? 2 : project?.done ? 1 : 0;
  const room = Math.min(MAX_PROJECT_ROWS, Math.floor(rect.rows / 4));
  const urgent = entries.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, room);
  const shown = entries.filter((entry) => urgent.includes(entry));
  if (shown.length === 0) return 0;
  let y = rect.y + rect.rows - shown.length;
  const more = entries.length - shown.length;
  canvas.text(rect.x + 1, y - 1, rect.cols - 2, `other projects${more > 0 ? ` (+${more})` : ''}`, styleOf('muted'));
  for (const entry of shown) {
    const place = { ...rect, y: y++, rows: 1 };
    if (entry.project)
      canvas.ink(place, ProjectLine, { project: entry.project, selected: entry.key === selected, current: false });
    canvas.button(place, () => openEntry(app, entry));
  }
  return shown.length + 1;
}

/** `selected` is the key of the entry that the keyboard is on. */
export function drawSidebar(app: App, canvas: Canvas, rect: Rect, selected?: string): void {
  const { view } = app;
  const entries = sidebarEntries(view);
  canvas.grid.fill(rect);
  canvas.ink({ ...rect, rows: 1 }, ProjectLine, { project: view.project, selected: false, current: true });
  canvas.button({ ...rect, rows: 1 }, () => app.run('projects'));
  const projectRows = drawProjects(
    app,
    canvas,
    rect,
    entries.filter((entry) => entry.project),
    selected,
  );
  const list = { ...rect, y: rect.y + 2, rows: Math.max(0, rect.rows - 2 - projectRows) };
  const used = drawCards(
    app,
    canvas,
    list,
    entries.filter((entry) => !entry.project),
    selected,
  );

  const newcomer = view.panes.length > 0 && view.worktrees.length === 0 && !view.panes.some((pane) => pane.agent);
  const tips = starterKeys(app);
  if (newcomer && list.rows - used > tips.length + 2) {
    canvas.ink({ ...list, y: list.y + used + 1, rows: tips.length + 2 }, Tips, { tips });
  }
}
