import type { Tab } from '../../../layout/tab.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import { closePane } from '../../core/panes/close.ts';
import type { Context } from '../../core/socket/context.ts';
import { type Place, placeOf, stepFrom, tabInfo, viewpointOf } from './place.ts';

type Which = CheckedParams<'tab.select'>['tab'];

function findTab(place: Place, which: Which | undefined): Tab {
  const { tabs } = place.project.workspace;
  if (which === undefined) return place.tab;
  if (typeof which === 'string') {
    const tab = which === 'last' ? place.layout.lastTab : stepFrom(tabs, place.tab, which === 'next' ? 1 : -1);
    if (tab) return tab;
    throw new UserError('There is no other tab.');
  }
  const called = typeof which === 'number' ? `${place.firstTab + which}` : which.called;
  const infos = tabs.map((tab) => tabInfo(place, tab));
  const found =
    tabs[infos.findIndex(({ index, name }) => (/^\d+$/.test(called) ? index === +called : name === called))];
  if (found) return found;
  throw new UserError(`There is no tab ${called}. The tabs are ${infos.map(({ index }) => index).join(', ')}.`);
}

/**
 * Returns the pane from which to look up a tab. A script in a pane may have gone to another project's directory, and the
 * tabs that it lists and names are then that project's. From a directory with no tabs, they are still its pane's.
 */
async function lookingFrom(context: Context, pane: string | undefined): Promise<string | undefined> {
  if (pane === undefined) return undefined;
  const [project, own] = [await context.project(), await context.pane(pane)];
  return own.project === project || project.workspace.tabs.length === 0 ? pane : undefined;
}

/** Returns the place from which a request finds the tab that it names, or else its pane's own. */
const placeFor = async (context: Context, pane: string | undefined, which: Which | undefined) =>
  placeOf(context, which === undefined ? pane : await lookingFrom(context, pane));

/** Moves a tile to where `add` puts it. The focus goes along, unless a script would take it from someone who is attached. */
function moveTile({ client }: Context, place: Place, add: () => void) {
  const { project, layout, surface } = place;
  const { workspace } = project;
  const follows = client.attached !== undefined || !workspace.occupied || layout.focused === surface;
  workspace.remove(surface);
  add();
  if (follows) layout.focus(surface);
  return tabInfo(place, workspace.tabOf(surface) ?? place.tab);
}

export function registerTabs(host: Host): void {
  host.handle('layout.break', async ({ pane }, context) => {
    const place = await placeOf(context, pane);
    const { project, layout, tab, surface } = place;
    if (tab.surfaces.length > 1) return moveTile(context, place, () => project.workspace.add(surface, 'tab', layout));
    if (pane === undefined) throw new UserError('This pane has a tab of its own already.');
    return tabInfo(place, tab);
  });
  host.handle('layout.join', async ({ pane, tab: which }, context) => {
    const place = await placeOf(context, pane);
    const { layout, surface } = place;
    const other = findTab(place, which);
    if (other === place.tab) return tabInfo(place, other);
    const beside = layout.focusIn(other);
    const axis = (['cols', 'rows'] as const).find((way) => other.canSplit(beside, way, layout.area));
    if (!axis) {
      const { index } = tabInfo(place, other);
      throw new UserError(`Tab ${index} has no room for another pane. Close one there, or enlarge the window.`);
    }
    return moveTile(context, place, () => {
      if (!other.add(surface, layout.area)) other.split(beside, axis, surface, layout.area);
    });
  });
  host.handle('tab.list', async ({ pane }, context) => {
    const viewpoint = await viewpointOf(context, await lookingFrom(context, pane));
    return viewpoint.project.workspace.tabs.map((tab) => tabInfo(viewpoint, tab));
  });
  host.handle('tab.get', async ({ pane, tab }, context) => {
    const place = await placeOf(context, pane);
    return tabInfo(place, findTab(place, tab));
  });
  host.handle('tab.select', async ({ pane, tab: which }, context) => {
    const place = await placeFor(context, pane, which);
    const { layout } = place;
    // "Next" is the tab after the one that is shown, wherever the command runs.
    const tab = findTab({ ...place, tab: layout.tab ?? place.tab }, which);
    layout.focus(layout.focusIn(tab));
    context.client.attached?.used();
    return tabInfo(place, tab);
  });
  host.handle('tab.rename', async ({ pane, tab: which, name }, context) => {
    const place = await placeFor(context, pane, which);
    const tab = findTab(place, which);
    tab.name = name.trim() || null;
    return tabInfo(place, tab);
  });
  host.handle('tab.move', async ({ pane, tab: which, to }, context) => {
    const place = await placeFor(context, pane, which);
    const { tabs } = place.project.workspace;
    const tab = findTab(place, which);
    const index = tabs.indexOf(findTab({ ...place, tab }, to));
    tabs.splice(index, 0, ...tabs.splice(tabs.indexOf(tab), 1));
    return tabInfo(place, tab);
  });
  host.handle('tab.close', async ({ pane, tab: which }, context) => {
    const place = await placeFor(context, pane, which);
    const { project } = place;
    const tab = findTab(place, which);
    const info = tabInfo(place, tab);
    const closing = tab.surfaces.map((surface) => {
      const shown = project.paneAt(surface);
      return shown ? closePane(shown) : project.workspace.remove(surface);
    });
    // A script may go on to remove the files, so it waits for the processes.
    if (!context.client.attached) await Promise.all(closing);
    return info;
  });
}
