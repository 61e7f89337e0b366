import type { Rect } from '../../../layout/rect.ts';
import type { App } from '../../core/app.ts';
import { stateLook } from '../../core/chrome/states.ts';
import { starterKeys, Tips } from '../../core/chrome/welcome.tsx';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import { type ListedProject, projectSummaries } from '../../core/summaries.ts';
import { fadeBackdrop } from '../../widgets/backdrop.ts';
import { drawLine, type Line, SPACER, type Span } from '../../widgets/line.tsx';
import type { ListModel } from '../../widgets/list-model.ts';
import { styleOf } from '../../widgets/theme.ts';
import { Card, type Density } from './card.ts';
import { openEntry, type SidebarEntry, sidebarEntries } from './entries.ts';

const DENSITIES: Density[] = ['spacious', 'full', 'compact', 'brief'];
/** The other projects get this many rows, and one more for each other machine. */
const MAX_PROJECT_ROWS = 5;
const FOCUS_BAR = '▌'.charCodeAt(0);

/** A machine that is not connected, or that has no projects. */
function machineLine({ remote, host }: KnownMachine, label: string, look: Partial<Span>, waiting = 0): Line {
  const word = remote?.problem?.summary ?? (host.isConnected ? 'no projects' : 'connecting');
  return [
    { text: ' ' },
    { text: label, yields: 'truncate-end', ...look, tone: 'muted' },
    SPACER,
    { text: `${waiting > 0 ? ` ◆${waiting}` : ''} ${word} `, tone: 'muted' },
  ];
}

function projectLine({ label, waiting, done, news, machine }: ListedProject, look: Partial<Span>): Line {
  if (machine.isUnreachable) return machineLine(machine, label, look, waiting);
  const isOnlyCount = [waiting, news.length, done].filter(Boolean).length === 1;
  return [
    { text: ' ' },
    { text: label, yields: 'truncate-end', ...look },
    SPACER,
    waiting > 0 && { text: ` ◆ ${waiting}${isOnlyCount ? ' waiting' : ''}`, tone: 'warning' },
    news.length > 0 && { text: ` ✗ ${news.length}`, tone: 'bad' },
    done > 0 && { text: ` ✓ ${done}${isOnlyCount ? ' done' : ''}`, tone: 'good' },
    { text: ' ' },
  ];
}

/** A machine, a project, or one of its panes that a search has found. */
function elsewhereLine({ machine, project, member }: SidebarEntry, selected: boolean): Line {
  if (!project) return machine ? machineLine(machine, machine.name, { inverse: selected }) : [];
  if (!member) return projectLine(project, { inverse: selected });
  const { mark, tone } = project.machine.isUnreachable
    ? { ...stateLook(member), tone: 'muted' as const }
    : stateLook(member);
  return [
    { text: ` ${mark} `, tone, bold: true },
    { text: member.name, bold: true, inverse: selected },
    { text: ` ${project.label} ${member.task ?? ''}`.trimEnd(), tone: 'muted', yields: 'truncate-end' },
    SPACER,
    { text: ' ' },
  ];
}

/** Returns the cards at the greatest density at which they all fit, or else a line each. */
function fittedCards(app: App, rect: Rect, entries: SidebarEntry[]): Card[] {
  const cardsAt = (density: Density) =>
    entries.map((entry, index) => {
      const leads = index === 0 || entries[index - 1]?.worktree !== entry.worktree;
      return new Card(app, entry, density, leads, rect.cols);
    });
  for (const density of entries.length > rect.rows ? [] : DENSITIES) {
    const cards = cardsAt(density);
    if (cards.reduce((sum, card, index) => sum + card.rows + (index > 0 ? card.gap : 0), 0) <= rect.rows) return cards;
  }
  return cardsAt('line');
}

/** Draws the cards, or one page of them. Returns the rows used. */
function drawCards(app: App, canvas: Canvas, rect: Rect, entries: SidebarEntry[], selected?: string): number {
  const { focused } = app.view;
  const page = entries.length > rect.rows ? Math.max(1, rect.rows - 1) : entries.length;
  const current = entries.findIndex(({ key }) => key === (selected ?? focused));
  // The last page reaches back, so that it is as full as the others.
  const start = current > 0 ? Math.min(current - (current % page), entries.length - page) : 0;
  let y = rect.y;
  for (const card of fittedCards(app, rect, entries).slice(start, start + page)) {
    const { entry } = card;
    if (y > rect.y) y += card.gap;
    const place = { ...rect, y, rows: card.rows };
    const own = card.draw(canvas, place, entry.key === selected);
    if (entry.key === focused) canvas.grid.fill({ ...own, cols: 1 }, styleOf('accent'), FOCUS_BAR);
    canvas.button(place, () => (entry.pane ? openEntry(app, entry) : app.run('sidebar', { argument: entry.key })));
    y += card.rows;
  }
  if (page === entries.length) return y - rect.y;
  const range = `${start + 1}-${start + page} of ${entries.length}`;
  drawLine(canvas, { ...rect, y: rect.y + rect.rows - 1 }, [{ text: `   ${range}`, tone: 'muted' }]);
  return rect.rows;
}

/** Lists the other projects at the bottom, or the most urgent of them. Returns the rows used. */
function drawProjects(app: App, canvas: Canvas, rect: Rect, entries: SidebarEntry[], selected?: string): number {
  const urgency = ({ key, project, machine }: SidebarEntry) => {
    if (key === selected) return 4;
    if (machine?.isUnreachable) return 1;
    return project?.waiting || project?.news.length ? 3 : project?.done ? 2 : 0;
  };
  const others = app.tui.machines.length - 1;
  const room = Math.min(MAX_PROJECT_ROWS + others, Math.floor(rect.rows / (others > 0 ? 3 : 4)));
  const urgent = entries.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, room);
  const shown = entries.filter((entry) => urgent.includes(entry));
  if (shown.length === 0) return 0;
  let y = rect.y + rect.rows - shown.length;
  const more = entries.length - shown.length;
  drawLine(canvas, { ...rect, y: y - 1 }, [{ text: ` other projects${more > 0 ? ` (+${more})` : ''}`, tone: 'muted' }]);
  for (const entry of shown) {
    const place = { ...rect, y: y++, rows: 1 };
    drawLine(canvas, place, elsewhereLine(entry, entry.key === selected));
    canvas.button(place, () => openEntry(app, entry));
  }
  return shown.length + 1;
}

/** With the keyboard in the sidebar, `model` holds the selection and the search. */
export function drawSidebar(app: App, canvas: Canvas, rect: Rect, model?: ListModel<SidebarEntry>): void {
  const { view } = app;
  const [here] = projectSummaries(app);
  canvas.grid.fill(rect);
  if (here) drawLine(canvas, rect, projectLine(here, { tone: 'accent', bold: true }));
  canvas.button({ ...rect, rows: 1 }, () => app.run('projects'));
  const entries = model?.shown ?? sidebarEntries(app);
  const selected = model?.selected?.key;
  const projects = entries.filter(({ machine }) => machine);
  const cards = entries.filter(({ machine }) => !machine);
  const projectRows = drawProjects(app, canvas, rect, projects, selected);
  const list = { ...rect, y: rect.y + 2, rows: Math.max(0, rect.rows - 2 - projectRows) };
  const used = drawCards(app, canvas, list, cards, selected);
  if (app.machine.isUnreachable) return fadeBackdrop(canvas, list);

  const newcomer = view.panes.length > 0 && view.worktrees.length === 0 && !view.panes.some((pane) => pane.actsAsAgent);
  const tips = starterKeys(app);
  if (newcomer && list.rows - used > tips.length + 2) {
    canvas.ink({ ...list, y: list.y + used + 1, rows: tips.length + 2 }, Tips, { tips });
  }
}
