import type { Rect } from '../../../layout/rect.ts';
import { paneSurface } from '../../../layout/tree.ts';
import type { ProjectView, View } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { starterKeys, Tips } from '../../core/chrome/welcome.tsx';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { drawLine, type Line, SPACER, type Span } from '../../widgets/line.tsx';
import type { ListModel } from '../../widgets/list-model.ts';
import { styleOf } from '../../widgets/theme.ts';
import { Card, type Density, type SidebarEntry } from './sidebar-card.tsx';

const DENSITIES: Density[] = ['spacious', 'full', 'brief', 'line'];
const MAX_PROJECT_ROWS = 5;
const FOCUS_BAR = '▌'.charCodeAt(0);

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

const projectLine = ({ name, waiting, done }: ProjectView, look: Partial<Span>): Line => [
  { text: ' ' },
  { text: name, yields: 'truncate-end', ...look },
  SPACER,
  waiting > 0 && { text: ` ◆ ${waiting}${done > 0 ? '' : ' waiting'}`, tone: 'warning' },
  done > 0 && { text: ` ✓ ${done}${waiting > 0 ? '' : ' done'}`, tone: 'good' },
  { text: ' ' },
];

/** Draws the cards as fully as they fit, or else one page of them, a line each. Returns the rows used. */
function drawCards(app: App, canvas: Canvas, rect: Rect, entries: SidebarEntry[], selected?: string): number {
  const { focused } = app.view;
  const gapAt = (density: Density) => Number(density === 'spacious');
  const fits = (density: Density) =>
    entries.reduce((sum, entry) => sum + new Card(app, entry, density).rows + gapAt(density), 0) <= rect.rows;
  const paged = entries.length > rect.rows;
  const density = (!paged && DENSITIES.find(fits)) || 'line';
  const page = paged ? Math.max(1, rect.rows - 1) : entries.length;
  const current = entries.findIndex(({ key }) => key === (selected ?? focused));
  const start = current > 0 ? current - (current % page) : 0;
  let y = rect.y;
  for (const entry of entries.slice(start, start + page)) {
    const card = new Card(app, entry, density);
    const place = { ...rect, y, rows: card.rows };
    card.draw(canvas, place, entry.key === selected);
    if (entry.key === focused) canvas.grid.fill({ ...place, cols: 1 }, styleOf('accent'), FOCUS_BAR);
    canvas.button(place, () => (entry.pane ? openEntry(app, entry) : app.run('sidebar', { argument: entry.key })));
    y += card.rows + gapAt(density);
  }
  if (page === entries.length) return y - rect.y;
  const range = `${start + 1}-${Math.min(start + page, entries.length)} of ${entries.length}`;
  drawLine(canvas, { ...rect, y: rect.y + rect.rows - 1 }, [{ text: `   ${range}`, tone: 'muted' }]);
  return rect.rows;
}

/** Lists the other projects at the bottom, or the most urgent of them. Returns the rows used. */
function drawProjects(app: App, canvas: Canvas, rect: Rect, entries: SidebarEntry[], selected?: string): number {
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

/** With the keyboard in the sidebar, `model` holds the selection and the search. */
export function drawSidebar(app: App, canvas: Canvas, rect: Rect, model?: ListModel<SidebarEntry>): void {
  const { view } = app;
  canvas.grid.fill(rect);
  drawLine(canvas, rect, projectLine(view.project, { tone: 'accent', bold: true }));
  canvas.button({ ...rect, rows: 1 }, () => app.run('projects'));
  const entries = model?.shown ?? sidebarEntries(view);
  const selected = model?.selected?.key;
  const projects = entries.filter(({ project }) => project);
  const cards = entries.filter(({ project }) => !project);
  const projectRows = drawProjects(app, canvas, rect, projects, selected);
  const list = { ...rect, y: rect.y + 2, rows: Math.max(0, rect.rows - 2 - projectRows) };
  const used = drawCards(app, canvas, list, cards, selected);

  const newcomer = view.panes.length > 0 && view.worktrees.length === 0 && !view.panes.some((pane) => pane.agent);
  const tips = starterKeys(app);
  if (newcomer && list.rows - used > tips.length + 2) {
    canvas.ink({ ...list, y: list.y + used + 1, rows: tips.length + 2 }, Tips, { tips });
  }
}
