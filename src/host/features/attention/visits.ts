// Takes a client to a pane that needs its user, at a size that shows its dialog, and puts the layout back afterwards.
import { atLeast, inside } from '../../../layout/rect.ts';
import { UserError } from '../../../store/errors.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';

/** An agent has drawn its dialog at the new size by then. */
const REDRAW_MS = 800;

interface Visit {
  pane: Pane;
  /** Where the client was before the first of this run of visits. */
  origin: { project: Project; surface: string | undefined; zoomed: boolean };
  /** The user's zoom was carried to this pane, and leaves with them. */
  hasZoom: boolean;
  /** Keys up to this time went to the dialog. Later ones mean that the user has settled down to work here. */
  answeredAt: number;
}

const visitOf = stateFor((_: AttachedClient): { current?: Visit | undefined } => ({}));

/** Ends the client's visit, and returns it if the user has neither moved on nor settled there. */
function endVisit(attached: AttachedClient): Visit | undefined {
  const { current } = visitOf(attached);
  visitOf(attached).current = undefined;
  if (!current || attached.focused !== current.pane) return undefined;
  attached.layout.shrink(current.pane.surface);
  return attached.typedAt <= current.answeredAt ? current : undefined;
}

/** Gives the sidebar's room, too, to a dialog that the grid cannot hold. */
function coverSidebarIfCut(attached: AttachedClient, visit: Visit): void {
  const { pane } = visit;
  const { layout, size } = attached;
  if (visitOf(attached).current !== visit || !layout.isEnlarged(pane.surface) || !pane.dialog?.cutOff) return;
  if (size.cols > layout.area.cols) layout.enlarge({ ...layout.area, x: 0, cols: size.cols });
  pane.project.host.changed();
}

function visitPane(attached: AttachedClient, pane: Pane): void {
  const last = endVisit(attached);
  const { project, layout } = attached;
  const origin = last?.origin ?? { project, surface: layout.focused, zoomed: layout.isZoomed };
  // A pane that is alone on its screen cannot hold the zoom, which then goes on to the one after.
  const zoomed = layout.isZoomed || (origin.zoomed && last?.hasZoom === false);
  if (last?.hasZoom) layout.unzoom();
  attached.focus(pane.surface, pane.project);
  const wasZoomed = attached.layout.isZoomed;
  if (zoomed && !wasZoomed) attached.layout.toggleZoom();
  const waits = pane.state === 'waiting';
  const hasZoom = attached.layout.isZoomed && !wasZoomed;
  const visit = { pane, origin, hasZoom, answeredAt: waits ? Number.POSITIVE_INFINITY : performance.now() };
  visitOf(attached).current = visit;
  if (!waits) return;
  attached.layout.enlarge();
  if (atLeast(pane.emulator, inside(attached.layout.area))) coverSidebarIfCut(attached, visit);
  setTimeout(() => coverSidebarIfCut(attached, visit), REDRAW_MS).unref();
}

/** Goes back to where the visits began. Returns false if the user has settled elsewhere, or the pane is still waiting. */
function goBack(attached: AttachedClient): boolean {
  const last = endVisit(attached);
  attached.used();
  if (!last || last.pane.state === 'waiting') return false;
  const { project, surface, zoomed } = last.origin;
  if (!surface || !project.workspace.tabOf(surface)) return true;
  if (last.hasZoom) attached.layout.unzoom();
  attached.focus(surface, project);
  if (zoomed && !attached.layout.isZoomed) attached.layout.toggleZoom();
  return true;
}

/** Finds the pane, or the worktree whose pull request has news, and marks that news as seen. */
function acknowledge(host: Host, address: { root: string; pane?: string | undefined; worktree?: string | undefined }) {
  const project = [...host.projects].find(({ root }) => root === address.root);
  const worktree = project?.worktrees.find(({ name }) => name === address.worktree);
  const pane = worktree
    ? (worktree.panes.find(({ agent }) => agent) ?? worktree.panes[0])
    : project?.panes.find(({ id }) => id === address.pane);
  if (!project || !(pane ?? worktree)) throw new UserError('That has just been closed.');
  if (worktree?.pr) worktree.pr = { ...worktree.pr, news: null };
  else pane?.markSeen();
  host.changed();
  return { project, pane };
}

export function registerVisits(host: Host): void {
  host.handle('attention.visit', (address, { attached }) => {
    const { project, pane } = acknowledge(host, address);
    if (pane) visitPane(attached, pane);
    else {
      endVisit(attached);
      attached.switchTo(project);
    }
    return pane !== undefined;
  });
  host.handle('attention.leave', (_, { attached }) => goBack(attached));
  host.handle('attention.dismiss', (address) => void acknowledge(host, address));
  host.on('paneState', (pane, before) => {
    for (const attached of before === 'waiting' ? host.attachedClients : []) {
      const { current } = visitOf(attached);
      attached.layout.shrink(pane.surface);
      if (current?.pane === pane) current.answeredAt = Math.min(current.answeredAt, performance.now());
    }
  });
}
