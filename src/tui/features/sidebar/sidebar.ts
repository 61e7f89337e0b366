import type { Rect } from '../../../layout/rect.ts';
import { paneSurface } from '../../../layout/tree.ts';
import type { Badge, PaneView, ProjectView, View, WorktreeView } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { broadcastRole } from '../../core/chrome/frame-look.ts';
import { elapsed, PARKED, stateLook } from '../../core/chrome/states.ts';
import { starterKeys, Tips } from '../../core/chrome/welcome.tsx';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { drawLine } from '../../widgets/line.tsx';
import { styleOf } from '../../widgets/theme.ts';
import {
  type CardProps,
  cardHeight,
  type Density,
  Details,
  headingOf,
  hiddenAlarm,
  projectLine,
} from './sidebar-card.tsx';

const DENSITIES: Density[] = ['spacious', 'full', 'brief', 'line'];
const MAX_PROJECT_ROWS = 5;
const FOCUS_BAR = '▌'.charCodeAt(0);

const NARROWEST = 25;

/** A pane, a parked worktree, or another project. */
export interface SidebarEntry {
  key: string;
  pane?: PaneView | undefined;
  worktree?: WorktreeView | undefined;
  project?: ProjectView;
}

export function sidebarEntries({ panes, worktrees, otherProjects }: View): SidebarEntry[] {
  const parked = worktrees.filter(({ name }) => !panes.some((pane) => pane.worktree === name));
  return [
    ...panes.map((pane) => ({
      key: paneSurface(pane.id),
      pane,
      worktree: worktrees.find(({ name }) => name === pane.worktree),
    })),
    ...parked.map((worktree) => ({ key: `worktree:${worktree.name}`, worktree })),
    ...otherProjects.map((project) => ({ key: `project:${project.root}`, project })),
  ];
}

export function openEntry({ host }: App, { pane, worktree, project }: SidebarEntry): Promise<unknown> | undefined {
  if (pane) return host.request('pane.focus', { pane: pane.id });
  if (worktree) return host.request('pane.reopen', { worktree: worktree.name });
  return project && host.request('client.project', { directory: project.root });
}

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

function drawCard(app: App, canvas: Canvas, rect: Rect, { key, pane }: SidebarEntry, card: CardProps): void {
  const { state, branch, question, badges, density } = card;
  drawLine(canvas, rect, headingOf(card));
  canvas.ink({ ...rect, y: rect.y + 2, rows: rect.rows - 2 }, Details, {
    branch,
    question,
    badges,
    brief: density === 'brief',
  });
  if (key === app.view.focused) canvas.grid.fill({ ...rect, cols: 1 }, styleOf('accent'), FOCUS_BAR);
  if (density === 'line') return;
  const aside = hiddenAlarm(card) ?? (pane && { text: pane.program, tone: 'muted' as const });
  const drawState = (text: string) =>
    drawLine(canvas, { x: rect.x + 3, y: rect.y + 1, cols: rect.cols - 4, rows: 1 }, [
      { text, tone: state.tone },
      aside && { text: ` · ${aside.text}`, tone: aside.tone },
    ]);
  if (!pane) return drawState(state.word);
  let shown = '';
  app.display.addClock(() => {
    const { text, holdsMs } = elapsed(Date.now() - pane.since);
    if (text !== shown) drawState(`${state.word} ${text}`);
    shown = text;
    return holdsMs;
  });
}

const heightOf = (card: CardProps) => cardHeight(card) + (card.density === 'spacious' ? 1 : 0);

/** Draws the cards as fully as they fit, or else one page of them, a line each. Returns the rows used. */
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
    drawCard(app, canvas, place, entry, card);
    canvas.button(place, () => (entry.pane ? openEntry(app, entry) : app.run('sidebar', { argument: entry.key })));
    y += heightOf(card);
  }
  if (page === entries.length) return y - rect.y;
  const range = `${start + 1}-${Math.min(start + page, entries.length)} of ${entries.length}`;
  drawLine(canvas, { ...rect, y: rect.y + rect.rows - 1 }, [{ text: `   ${range}`, tone: 'muted' }]);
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
  drawLine(canvas, { ...rect, y: y - 1 }, [{ text: ` other projects${more > 0 ? ` (+${more})` : ''}`, tone: 'muted' }]);
  for (const entry of shown) {
    const place = { ...rect, y: y++, rows: 1 };
    if (entry.project) drawLine(canvas, place, projectLine(entry.project, { inverse: entry.key === selected }));
    canvas.button(place, () => openEntry(app, entry));
  }
  return shown.length + 1;
}

/** `selected` is the key of the entry that the keyboard is on. */
export function drawSidebar(
  app: App,
  canvas: Canvas,
  rect: Rect,
  selected?: string,
  entries = sidebarEntries(app.view),
): void {
  const { view } = app;
  canvas.grid.fill(rect);
  drawLine(canvas, rect, projectLine(view.project, { tone: 'accent', bold: true }));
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
