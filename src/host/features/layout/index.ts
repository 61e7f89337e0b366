import { type Amount, framedLength } from '../../../layout/amount.ts';
import { PRESETS } from '../../../layout/presets.ts';
import type { Direction } from '../../../layout/rect.ts';
import { type Axis, type EdgeMove, moveEdge, surfacesOf, worktreeOf } from '../../../layout/tree.ts';
import type { Placement } from '../../../layout/workspace.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { paneRequests } from '../../../protocol/requests/panes.ts';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Context } from '../../core/socket/context.ts';
import { newPanes } from '../new-pane/index.ts';
import { type Place, placeOf, stepFrom, tabInfo, viewpointOf } from './place.ts';
import { registerTabs } from './tabs.ts';

/** Describes the pane on a tile, at the size that the request has just given it. */
function paneOn({ project }: Place, surface: string) {
  project.fitPanes();
  const pane = project.paneAt(surface);
  return pane ? paneInfo(pane) : null;
}

function lengthOf({ tab, layout, surface }: Place, axis: Axis): number {
  return tab.tiles(layout.area).find((tile) => tile.surface === surface)?.rect[axis] ?? 0;
}

function shiftEdge({ tab, layout }: Place, move: EdgeMove): void {
  const before = tab.screenOf(move.surface, layout.area);
  const after = moveEdge(before, layout.area, move);
  layout.unzoom(tab);
  if (after !== before) tab.shape(after, layout.area);
}

/** Moves the far edge, and then the near one for as much as is still missing. */
function setLength(place: Place, axis: Axis, amount: Amount): void {
  const { surface, layout } = place;
  const missing = () => framedLength(amount, layout.area[axis]) - lengthOf(place, axis);
  shiftEdge(place, { surface, axis, edge: 'end', by: missing() });
  shiftEdge(place, { surface, axis, edge: 'start', by: -missing() });
}

/** Returns the tile in a direction. Past the grid's edge come the focus layout's other screens, and then it wraps. */
function neighbourOf({ tab, layout, surface }: Place, direction: Direction, stopAtEdge = false): string | undefined {
  const { area } = layout;
  const from = layout.copy(area);
  from.focus(surface);
  const found = from.neighbour(direction);
  if (!found || !stopAtEdge) return found;
  const origin = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const screenOf = (one: string) => tab.screens(area).findIndex((screen) => surfacesOf(screen).includes(one));
  const startOf = (one: string) => tab.tiles(area).find((tile) => tile.surface === one)?.rect[origin] ?? 0;
  const step = screenOf(found) - screenOf(surface) || startOf(found) - startOf(surface);
  return step > 0 === (direction === 'right' || direction === 'down') ? found : undefined;
}

async function split({ pane, axis, size, focus, ...program }: CheckedParams<'layout.split'>, context: Context) {
  const { project, layout } = await viewpointOf(context, pane);
  const request = { ...program, worktree: false, placement: axis };
  const start = async (where: object, placement: Placement) => {
    const [opened] = await newPanes(paneRequests['pane.new'].params.parse({ ...request, ...where }), context, {
      place: placement,
    });
    if (!opened) throw new Error('No pane was opened.');
    if (focus) layout.focus(opened.surface);
    return paneInfo(opened);
  };
  if (!layout.focused) return start({}, 'auto');
  const place = await placeOf(context, pane);
  const { tab, surface } = place;
  const room = lengthOf(place, axis);
  const share = size && framedLength(size, room) / room;
  if (!tab.canSplit(surface, axis, layout.area, share)) {
    const remedy = size ? 'Give another --size' : 'Enlarge it';
    throw new UserError(
      `There is no room to split this pane${size ? ' like that' : ''}. ${remedy}, or open a new tab.`,
    );
  }
  if (!context.client.attached) context.client.project = project;
  layout.unzoom(tab);
  return start(
    { in: project.paneAt(surface)?.id ?? (worktreeOf(surface) || undefined) },
    { beside: surface, axis, share },
  );
}

export function register(host: Host): void {
  host.handle('layout.focus', ({ surface }, { attached }) => {
    if (attached.project.workspace.tabOf(surface)) attached.focus(surface);
  });
  host.handle('layout.open', ({ surface }, { attached }) => {
    const { layout, project } = attached;
    if (!project.workspace.tabOf(surface)) project.workspace.add(surface, 'auto', layout);
    attached.focus(surface);
  });
  host.handle('layout.close', ({ surface }, { attached }) => {
    attached.project.workspace.remove(surface);
    attached.used();
  });
  host.handle('layout.split', split);
  host.handle('layout.move', async ({ pane, to, stopAtEdge }, context) => {
    const place = await placeOf(context, pane);
    const { layout, tab, surface } = place;
    let found: string | undefined;
    if (to === 'next') found = stepFrom(tab.surfaces, surface, 1);
    else if (to === 'last') found = layout.byRecency(tab.surfaces)[1];
    else found = neighbourOf(place, to, stopAtEdge);
    if (found) layout.focus(found);
    return { moved: found !== undefined, pane: paneOn(place, found ?? surface) };
  });
  host.handle('layout.zoom', async ({ pane, zoomed }, context) => {
    const place = await placeOf(context, pane);
    const { layout, tab, surface } = place;
    if (zoomed === false) layout.unzoom(tab);
    else {
      layout.focus(surface);
      if (!(zoomed && layout.isZoomed)) layout.toggleZoom();
    }
    return tabInfo(place, tab);
  });
  host.handle('layout.resize', async (move, context) => shiftEdge(await placeOf(context, undefined), move));
  host.handle('layout.size', async ({ pane, ...wanted }, context) => {
    const place = await placeOf(context, pane);
    const { surface } = place;
    for (const axis of ['cols', 'rows'] as const) {
      const change = wanted[axis];
      if (typeof change === 'number') shiftEdge(place, { surface, axis, edge: 'either', by: change });
      else if (change) setLength(place, axis, change);
    }
    return paneOn(place, surface);
  });
  host.handle('layout.swap', async ({ pane, by }, context) => {
    const place = await placeOf(context, pane);
    const { layout, tab, surface } = place;
    const other =
      typeof by === 'number' ? { ...place, surface: stepFrom(tab.surfaces, surface, by) } : await placeOf(context, by);
    if (other.project !== place.project) throw new UserError('Those panes are in different projects.');
    for (const each of new Set([tab, other.tab])) {
      layout.unzoom(each);
      each.swap(surface, other.surface);
    }
    return tabInfo(place, other.tab);
  });
  host.handle('layout.preset', async ({ pane, preset }, context) => {
    const place = await placeOf(context, pane);
    const { layout, tab } = place;
    const shape = () => JSON.stringify(tab.tiles(layout.area));
    const before = shape();
    layout.unzoom(tab);
    const next = () => (tab.preset ? stepFrom(PRESETS, tab.preset, 1) : 'tiled');
    tab.choosePreset(preset ?? next(), layout.area);
    // With few tiles some presets look the same, and the key would seem to do nothing.
    for (let tried = 1; !preset && tried < PRESETS.length && shape() === before; tried++)
      tab.choosePreset(next(), layout.area);
    return tabInfo(place, tab);
  });
  registerTabs(host);
}
