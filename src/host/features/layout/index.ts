import { PRESETS } from '../../../layout/presets.ts';
import { moveEdge } from '../../../layout/tree.ts';
import { UserError } from '../../../store/errors.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import type { Host } from '../../core/host.ts';

/** Returns the client's current tab and tile. It also counts as a use, as the caller is about to change them. */
function placeOf(attached: AttachedClient) {
  const { layout, project } = attached;
  const { tab, focused } = layout;
  if (!tab || !focused) throw new UserError('There is no pane here yet.');
  attached.used();
  return { layout, tab, focused, workspace: project.workspace };
}

function stepFrom<Item>(items: readonly Item[], from: Item, by: number): Item {
  return items.at((items.indexOf(from) + by) % items.length) ?? from;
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
  host.handle('layout.move', ({ to }, { attached }) => {
    const { layout, tab, focused } = placeOf(attached);
    if (to === 'next') return layout.focus(stepFrom(tab.surfaces, focused, 1));
    layout.focus((to === 'last' ? layout.byRecency(tab.surfaces)[1] : layout.neighbour(to)) ?? focused);
  });
  host.handle('layout.zoom', (_, { attached }) => placeOf(attached).layout.toggleZoom());
  host.handle('layout.resize', (move, { attached }) => {
    const { layout, tab } = placeOf(attached);
    const before = tab.screenOf(move.surface, layout.area);
    const after = moveEdge(before, layout.area, move);
    layout.unzoom();
    if (after !== before) tab.shape(after, layout.area);
  });
  host.handle('layout.swap', ({ by }, { attached }) => {
    const { layout, tab, focused } = placeOf(attached);
    layout.unzoom();
    tab.swap(focused, stepFrom(tab.surfaces, focused, by));
  });
  host.handle('layout.preset', ({ preset }, { attached }) => {
    const { layout, tab } = placeOf(attached);
    const shape = () => JSON.stringify(tab.tiles(layout.area));
    const before = shape();
    layout.unzoom();
    const next = () => (tab.preset ? stepFrom(PRESETS, tab.preset, 1) : 'tiled');
    tab.choosePreset(preset ?? next(), layout.area);
    // With few tiles some presets look the same, and the key would seem to do nothing.
    for (let tried = 1; !preset && tried < PRESETS.length && shape() === before; tried++)
      tab.choosePreset(next(), layout.area);
    return tab.preset ?? '';
  });
  host.handle('layout.break', (_, { attached }) => {
    const { layout, tab, focused, workspace } = placeOf(attached);
    if (tab.surfaces.length === 1) throw new UserError('This pane has a tab of its own already.');
    workspace.remove(focused);
    workspace.add(focused, 'tab', layout);
    layout.focus(focused);
  });
  host.handle('layout.join', ({ tab: index }, { attached }) => {
    const { layout, tab, focused, workspace } = placeOf(attached);
    const other = workspace.tabs[index];
    if (!other || other === tab) throw new UserError(`There is no other tab ${index}.`);
    const beside = layout.focusIn(other);
    const axis = (['cols', 'rows'] as const).find((way) => other.canSplit(beside, way, layout.area));
    if (!axis)
      throw new UserError(
        `Tab ${host.config.first_tab + index} has no room for another pane. Close one there, or enlarge the window.`,
      );
    workspace.remove(focused);
    if (!other.add(focused, layout.area)) other.split(beside, axis, focused, layout.area);
    layout.focus(focused);
  });
  host.handle('tab.select', ({ tab: which }, { attached }) => {
    const { layout, project } = attached;
    const { tabs } = project.workspace;
    const step = (by: number) => layout.tab && stepFrom(tabs, layout.tab, by);
    const tab =
      typeof which === 'number' ? tabs[which] : which === 'last' ? layout.lastTab : step(which === 'next' ? 1 : -1);
    if (!tab) throw new UserError(typeof which === 'number' ? `There is no tab ${which}.` : 'There is no other tab.');
    attached.focus(layout.focusIn(tab));
  });
  host.handle('tab.rename', ({ name }, { attached }) => {
    placeOf(attached).tab.name = name.trim() || null;
  });
}
