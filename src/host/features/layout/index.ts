import { neighbours } from '../../../layout/neighbours.ts';
import { COMFORTABLE_TILE, PRESETS } from '../../../layout/presets.ts';
import { moveEdge } from '../../../layout/resize.ts';
import { swap } from '../../../layout/tree.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Viewer } from '../../core/clients/viewer.ts';
import type { Host } from '../../core/host.ts';

/** The asking client's place in the layout, which it is about to change. */
function placeOf(viewer: Viewer) {
  const { seat, project } = viewer;
  const { tab, focused } = seat;
  if (!tab || !focused) throw new Refusal('There is no pane here yet.');
  viewer.used();
  return { seat, tab, focused, workspace: project.workspace };
}

function stepFrom<Item>(items: readonly Item[], from: Item, by: number): Item {
  return items.at((items.indexOf(from) + by) % items.length) ?? from;
}

export function register(host: Host): void {
  host.handle('layout.focus', ({ surface }, { viewer }) => {
    if (viewer.project.workspace.tabOf(surface)) viewer.focus(surface);
  });
  host.handle('layout.open', ({ surface }, { viewer }) => {
    const { seat, project } = viewer;
    const { tab, focused } = seat;
    const rect = tab?.tiles(seat.area).find((tile) => tile.surface === focused)?.rect;
    const beside = focused && rect && rect.cols >= 2 * COMFORTABLE_TILE.cols;
    if (!project.workspace.tabOf(surface))
      project.workspace.add(surface, beside ? { beside: focused, axis: 'cols' } : 'auto', seat);
    viewer.focus(surface);
  });
  host.handle('layout.close', ({ surface }, { viewer }) => {
    viewer.project.workspace.remove(surface);
    viewer.used();
  });
  host.handle('layout.move', ({ to }, { viewer }) => {
    const { seat, tab, focused } = placeOf(viewer);
    if (to === 'next') return seat.focus(stepFrom(tab.surfaces, focused, 1));
    const choices = to === 'last' ? tab.surfaces : neighbours(tab.tiles(seat.area), focused, to);
    seat.focus(seat.byRecency(choices).find((surface) => surface !== focused) ?? focused);
  });
  host.handle('layout.zoom', (_, { viewer }) => placeOf(viewer).seat.toggleZoom());
  host.handle('layout.resize', (move, { viewer }) => {
    const { seat, tab } = placeOf(viewer);
    const before = tab.treeIn(seat.area);
    const after = moveEdge(before, seat.area, move);
    seat.unzoom();
    if (after !== before) tab.shape(after);
  });
  host.handle('layout.swap', ({ by }, { viewer }) => {
    const { seat, tab, focused } = placeOf(viewer);
    seat.unzoom();
    tab.tree = swap(tab.tree, focused, stepFrom(tab.surfaces, focused, by));
  });
  host.handle('layout.preset', ({ preset }, { viewer }) => {
    const { seat, tab } = placeOf(viewer);
    const shape = () => JSON.stringify(tab.tiles(seat.area));
    const before = shape();
    seat.unzoom();
    tab.preset = preset ?? (tab.preset ? stepFrom(PRESETS, tab.preset, 1) : 'tiled');
    // With few tiles some presets look the same, and the key would seem to do nothing.
    for (let tried = 1; !preset && tried < PRESETS.length && shape() === before; tried++) {
      tab.preset = stepFrom(PRESETS, tab.preset, 1);
    }
    return tab.preset;
  });
  host.handle('layout.break', (_, { viewer }) => {
    const { seat, tab, focused, workspace } = placeOf(viewer);
    if (tab.surfaces.length === 1) throw new Refusal('This pane has a tab of its own already.');
    workspace.remove(focused);
    workspace.add(focused, 'tab', seat);
    seat.focus(focused);
  });
  host.handle('layout.join', ({ tab: index }, { viewer }) => {
    const { seat, tab, focused, workspace } = placeOf(viewer);
    const other = workspace.tabs[index];
    if (!other || other === tab) throw new Refusal(`There is no other tab ${index}.`);
    const beside = seat.focusIn(other);
    const axis = (['cols', 'rows'] as const).find((way) => other.canSplit(beside, way, seat.area));
    if (!axis) throw new Refusal(`Tab ${index} has no room for another pane. Close one there, or enlarge the window.`);
    workspace.remove(focused);
    if (!other.add(focused, seat.area)) other.split(beside, axis, focused, seat.area);
    seat.focus(focused);
  });
  host.handle('tab.select', ({ tab: which }, { viewer }) => {
    const { seat, project } = viewer;
    const { tabs } = project.workspace;
    const step = (by: number) => seat.tab && stepFrom(tabs, seat.tab, by);
    const tab =
      typeof which === 'number' ? tabs[which] : which === 'last' ? seat.lastTab : step(which === 'next' ? 1 : -1);
    if (!tab) throw new Refusal(typeof which === 'number' ? `There is no tab ${which}.` : 'There is no other tab.');
    viewer.focus(seat.focusIn(tab));
  });
  host.handle('tab.rename', ({ name }, { viewer }) => {
    placeOf(viewer).tab.name = name.trim() || null;
  });
}
