import type { ClientLayout } from '../../../layout/client-layout.ts';
import type { Tab } from '../../../layout/tab.ts';
import type { TabInfo } from '../../../protocol/requests/layout.ts';
import { UserError } from '../../../store/errors.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Context } from '../../core/socket/context.ts';

/** A project, and the layout of it that a request acts on. */
export interface Viewpoint {
  project: Project;
  layout: ClientLayout;
  /** The number by which the client knows the first tab. */
  firstTab: number;
}

/** The tile that a request acts on. */
export interface Place extends Viewpoint {
  tab: Tab;
  surface: string;
}

/** An attached client acts on its own layout. The CLI acts on the one that was used last, which the next client inherits. */
export async function viewpointOf(context: Context, target: string | undefined): Promise<Viewpoint> {
  const { attached } = context.client;
  const project = target === undefined ? await context.project() : (await context.pane(target)).project;
  const layout = attached?.project === project ? attached.layout : project.workspace.latest;
  return { project, layout, firstTab: attached?.looks.firstTab ?? context.host.config.first_tab };
}

/** Returns a pane's tile, or the focused one. It also counts as a use, as the caller is about to change the layout. */
export async function placeOf(context: Context, target: string | undefined): Promise<Place> {
  const { project, layout, firstTab } = await viewpointOf(context, target);
  const surface = target === undefined ? layout.focused : (await context.pane(target)).surface;
  const tab = project.workspace.tabOf(surface ?? '');
  if (!tab || !surface) throw new UserError('There is no pane here yet. "canopy new" starts one.');
  context.client.attached?.used();
  context.host.changed();
  return { project, layout, firstTab, tab, surface };
}

export function stepFrom<Item>(items: readonly Item[], from: Item, by: number): Item {
  return items.at((items.indexOf(from) + by) % items.length) ?? from;
}

export function tabInfo({ project, layout, firstTab }: Viewpoint, tab: Tab): TabInfo {
  const panes = tab.surfaces.flatMap((surface) => project.paneAt(surface) ?? []);
  const focused = project.paneAt(layout.focusIn(tab));
  return {
    index: firstTab + project.workspace.tabs.indexOf(tab),
    name: tab.name ?? (focused ?? panes[0])?.name ?? 'review',
    layout: tab.preset ?? 'custom',
    panes: panes.map(({ id }) => id),
    active: tab === layout.tab,
    zoomed: layout.layOut(tab).alone === 'zoomed',
    focused: focused?.id ?? null,
  };
}
