import type { Rect } from '../../../layout/rect.ts';
import type { View } from '../../../protocol/view.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { counted } from '../../../text/words.ts';
import { drawLine, hintLine, type Line, lineWidth, SPACER } from '../../widgets/line.tsx';
import type { Tone } from '../../widgets/theme.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../compositor/canvas.ts';
import { widthOf } from '../compositor/text.ts';
import type { Hint } from '../widget.ts';

const MAX_TAB_NAME = 16;
const DIALOG_ROWS = 20;
const CONFLICT_BADGE = /^(\d+ )?conflicts?$/;

/** In a short tile, an agent's dialog may cut off the command that it asks about, so the zoom key is offered. */
function dialogMayBeCut({ view, target }: App): boolean {
  const tile = view.tiles.find(({ surface }) => surface === view.focused);
  return target.pane?.state === 'waiting' && view.tiles.length > 1 && !!tile && tile.rect.rows < DIALOG_ROWS;
}

function gridHints(app: App): Hint[] {
  const { keymap, view, target } = app;
  if (view.broadcast) return keymap.hints({ broadcast: 'stop', mark: 'mark' });
  if (target.pane?.state === 'asleep') return [['any key', 'wakes it'], ...keymap.hints({ help: 'help' })];
  const needed = [view.project, ...view.otherProjects].some(({ waiting, done }) => waiting + done > 0);
  return keymap.hints({
    help: 'help',
    ...(target.pane?.state === 'exited' && { close: 'close', restart: 'restart' }),
    ...((view.alone === 'zoomed' || view.alone === 'enlarged') && { zoom: 'unzoom' }),
    ...(view.alone === 'focus' && { 'next-pane': 'next pane' }),
    ...(needed && { attend: 'who needs me' }),
    ...(dialogMayBeCut(app) && { zoom: 'zoom' }),
    ...(target.worktree?.badges.some(({ text }) => CONFLICT_BADGE.test(text)) && { conflicts: 'conflicts' }),
    'new-agent': 'agent',
    ...(target.worktree && { review: 'review' }),
    ...(view.panes.length > 1 && { broadcast: 'broadcast' }),
    'split-right': 'split',
    detach: 'detach',
  });
}

function currentHints(app: App): Hint[] {
  if (app.keys.held) return [['Esc', 'cancel, and drop the keys typed since']];
  return (!app.keys.awaitingKey && app.activeWidget?.hints()) || gridHints(app);
}

function badges(app: App): { text: string; tone: Tone }[] {
  const { view, keys, activeWidget } = app;
  const { broadcast, alone, project } = view;
  const held = broadcast?.heldOut.length ? `, ${broadcast.heldOut.length} held out` : '';
  const list: ({ text: string; tone: Tone } | false | undefined | null | '')[] = [
    broadcast && { text: `BROADCAST to ${counted(broadcast.targets.length, 'pane')}${held}`, tone: 'broadcast' },
    keys.held && { text: 'BUSY', tone: 'warning' },
    keys.awaitingKey && { text: app.keymap.prefix, tone: 'accent' },
    activeWidget?.mode && { text: activeWidget.mode, tone: 'busy' },
    alone && {
      text: alone === 'focus' ? `${view.surfaces.indexOf(view.focused ?? '') + 1}/${view.surfaces.length}` : 'ZOOM',
      tone: 'busy',
    },
    // With the sidebar folded away, this is the only sign of agents that need the user.
    view.area.x === 0 && project.waiting > 0 && { text: `◆ ${project.waiting}`, tone: 'warning' },
    view.area.x === 0 && project.done > 0 && { text: `✓ ${project.done}`, tone: 'good' },
  ];
  return list.filter((badge) => typeof badge === 'object' && badge !== null);
}

/** When room is short, the tabs' names are dropped first, and then the tabs furthest from the active one. */
function tabLabels({ tabs }: View, room: number): { index: number; text: string }[] {
  const label = (named: boolean) =>
    tabs.map(({ name, active, waiting }, index) => {
      const shownName = named || active ? `:${[...visibleText(name)].slice(0, MAX_TAB_NAME).join('')}` : '';
      return { index, text: ` ${index}${shownName}${waiting ? '!' : ''} ` };
    });
  const width = (labels: { text: string }[]) => labels.reduce((sum, { text }) => sum + widthOf(text), 0);
  const labels = width(label(true)) <= room ? label(true) : label(false);
  const active = tabs.findIndex((tab) => tab.active);
  while (labels.length > 1 && width(labels) > room) {
    if (active - (labels[0]?.index ?? 0) > (labels.at(-1)?.index ?? 0) - active) labels.shift();
    else labels.pop();
  }
  return labels;
}

export function drawStatusLine(app: App, canvas: Canvas, rect: Rect): void {
  const { view, overlays } = app;
  const line = badges(app).flatMap(
    ({ text, tone }): Line => [{ text: ` ${text} `, tone, bold: true, inverse: true }, { text: ' ' }],
  );
  const hints = [...currentHints(app)];
  const room = (shown: Hint[]) => rect.cols - lineWidth(line) - lineWidth(hintLine(shown)) - 2;
  for (const { index, text } of overlays.length > 0 ? [] : tabLabels(view, room(hints.slice(0, 2)))) {
    const { active, waiting } = view.tabs[index] ?? {};
    const press = () => app.host.request('tab.select', { tab: index });
    line.push({ text, tone: waiting ? 'warning' : 'plain', bold: active, inverse: active, press });
  }
  while (hints.length > 0 && room(hints) < 0) hints.pop();
  drawLine(canvas, rect, [...line, SPACER, ...hintLine(hints), { text: ' ' }]);
}
