import type { Rect } from '../../../layout/rect.ts';
import type { TabView, View } from '../../../protocol/view.ts';
import { INVERSE, type Style } from '../../../terminal/style.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { counted } from '../../../text/words.ts';
import { drawLine, hintLine, type Line, lineWidth, SPACER } from '../../widgets/line.tsx';
import { type Tone, theme } from '../../widgets/theme.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../compositor/canvas.ts';
import { shorten, widthOf } from '../compositor/text.ts';
import { reachableProjects } from '../summaries.ts';
import type { Hint } from '../widget.ts';

const MAX_NAME = 16;
const MACHINE_FROM_COLS = 60;
/** Which tabs show a name, from the widest form to the narrowest. */
const NAMES = ['all', 'alarms', 'active'] as const;
const CONFLICT_BADGE = /^(\d+ )?conflicts?$/;

function gridHints(app: App): Hint[] {
  const { keymap, view, target } = app;
  if (app.machine.isUnreachable) return keymap.hints({ machines: 'retry', projects: 'projects', detach: 'detach' });
  if (view.broadcast) return keymap.hints({ broadcast: 'stop', mark: 'mark' });
  if (target.pane?.state === 'asleep') return [['any key', 'wakes it'], ...keymap.hints({ help: 'help' })];
  const needed = reachableProjects(app).some(({ waiting, done, news }) => waiting + done + news.length > 0);
  return keymap.hints({
    help: 'help',
    ...(target.pane?.state === 'exited' && { close: 'close', restart: 'restart' }),
    ...((view.alone === 'zoomed' || view.alone === 'enlarged') && { zoom: 'unzoom' }),
    ...(needed && { attend: 'who needs me', inbox: 'inbox' }),
    ...(view.alone === 'focus' && { 'next-pane': 'next pane' }),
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
    !app.host.isConnected && { text: app.machine.isUnreachable ? 'UNREACHABLE' : 'RECONNECTING', tone: 'warning' },
    app.droppedKeys > 0 && { text: `${counted(app.droppedKeys, 'key')} dropped`, tone: 'bad' },
    keys.held && { text: 'BUSY', tone: 'warning' },
    keys.awaitingKey && { text: app.keymap.prefix, tone: 'accent' },
    activeWidget?.mode && { text: activeWidget.mode, tone: 'busy' },
    alone && {
      text: alone === 'focus' ? `${view.surfaces.indexOf(view.focused ?? '') + 1}/${view.surfaces.length}` : 'ZOOM',
      tone: 'busy',
    },
    // With the sidebar folded away, this is the only sign of agents that need the user.
    !view.sidebar && project.waiting > 0 && { text: `◆ ${project.waiting}`, tone: 'warning' },
    !view.sidebar && project.done > 0 && { text: `✓ ${project.done}`, tone: 'good' },
  ];
  return list.filter((badge) => typeof badge === 'object' && badge !== null);
}

const short = (name: string) => shorten(visibleText(name), MAX_NAME, 'end');

/** A tab with a pane that waits is marked `!`, followed by that pane's name if the tab goes by another. */
function tabLabel({ number, name, active, waiting }: TabView, names: (typeof NAMES)[number]): string {
  const named = names === 'all' || active;
  const [first, ...others] = waiting;
  const label = ` ${number}${named ? `:${short(name)}` : ''}`;
  if (first === undefined) return `${label} `;
  if (names === 'active') return `${label}! `;
  const who = named && first === name ? '' : `${short(first)} `;
  return `${label}! ${who}${others.length > 0 ? `+${others.length} ` : ''}`;
}

/** When room is short, the tabs' names are dropped first, then the alarms', and then the tabs furthest from the active one. */
function tabLabels({ tabs }: View, room: number): { index: number; text: string }[] {
  const width = (labels: { text: string }[]) => labels.reduce((sum, { text }) => sum + widthOf(text), 0);
  const forms = NAMES.map((names) => tabs.map((tab, index) => ({ index, text: tabLabel(tab, names) })));
  const labels = forms.find((form) => width(form) <= room) ?? forms.at(-1) ?? [];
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
  // The keys of a dialog or a mode are shown nowhere else, so they take the room of the machine's name.
  // Another machine is always named, since its panes could draw anything, even a copy of this one's.
  const named =
    app.machine.remote || (app.settings.show_machine && !app.activeWidget && rect.cols >= MACHINE_FROM_COLS);
  const end: Line = [named && { text: `  @${short(view.machine)}`, bold: true }, { text: ' ' }];
  const room = (shown: Hint[]) => rect.cols - lineWidth([...line, ...hintLine(shown), ...end]) - 1;
  for (const { index, text } of overlays.length > 0 ? [] : tabLabels(view, room(hints.slice(0, 2)))) {
    const { active, waiting } = view.tabs[index] ?? {};
    const press = () => app.host.request('tab.select', { tab: index });
    line.push({ text, tone: waiting?.length ? 'warning' : 'plain', bold: active, inverse: active, press });
  }
  while (hints.length > 0 && room(hints) < 0) hints.pop();
  const ground = theme.colours.status ?? 0;
  const onGround = (style: Style): Style => (style.fg & INVERSE ? style : { ...style, bg: style.bg | ground });
  drawLine(canvas, rect, [...line, SPACER, ...hintLine(hints), ...end], onGround);
}
