import type { ClientLayout } from '../../../layout/client-layout.ts';
import { atLeast, gridArea, type Rect, type Size } from '../../../layout/rect.ts';
import type { Looks, Place } from '../../../protocol/requests/client.ts';
import type { View } from '../../../protocol/view.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import type { Pane } from '../panes/pane.ts';
import type { Project } from '../projects/project.ts';
import type { Client } from '../socket/client.ts';
import { buildView } from './build-view.ts';
import { Painter } from './painter.ts';

/** Takes a client's keys in place of its focused pane. The broadcast feature supplies it. */
export interface KeyBroadcaster {
  readonly to: 'targets' | 'every';
  type(event: KeyEvent | PasteEvent, focused: Pane): void;
  view(): View['broadcast'];
}

/** How a client begins. */
interface Arrival {
  size: Size;
  looks?: Looks | undefined;
  resume?: Place | undefined;
  enter?: { sidebar: boolean } | undefined;
}

/** The smallest terminal that a pane is given, with its frame. */
const SMALLEST_AREA: Size = { cols: 10, rows: 4 };

/** A client that shows the interface: the project that it shows, its layout there, and where its typing goes. */
export class AttachedClient {
  readonly painter: Painter;
  readonly featureState = new Map<symbol, unknown>();
  layout: ClientLayout;
  broadcast: KeyBroadcaster | undefined;
  size: Size;
  watching = true;
  /** When a key or paste last went to a pane, by `performance.now()`. */
  typedAt = 0;
  private sidebar = true;
  private ownLooks: Looks | undefined;
  /** The pane that has been told that it has the focus. */
  private lookingAt: Pane | undefined;

  constructor(
    readonly client: Client,
    public project: Project,
    { size, looks, resume, enter }: Arrival,
  ) {
    this.painter = new Painter(client);
    this.size = size;
    this.ownLooks = looks;
    this.sidebar = (resume ?? enter)?.sidebar ?? true;
    this.watching = resume?.watching ?? !enter;
    this.layout = this.joinProject();
    if (resume) this.returnTo(resume);
  }

  get looks(): Looks {
    const { sidebar, first_tab: firstTab } = this.project.host.config;
    return this.ownLooks ?? { sidebar, firstTab };
  }

  get focused(): Pane | undefined {
    return this.project.paneAt(this.layout.focused);
  }

  sees(pane: Pane): boolean {
    return this.watching && this.focused === pane;
  }

  switchTo(project: Project): void {
    if (project === this.project) return;
    this.project.workspace.detach(this.layout);
    this.project = this.client.project = project;
    this.broadcast = undefined;
    this.layout = this.joinProject();
    project.host.emit('arrived', this, false);
  }

  /** Goes to a tile, in whatever project and tab it is. */
  focus(surface: string, project = this.project): void {
    this.switchTo(project);
    this.layout.focus(surface);
    this.used();
  }

  resize(size: Size, looks = this.ownLooks): void {
    this.size = size;
    this.ownLooks = looks;
    this.layout.area = this.areaOr(this.layout.area);
    this.used(this.project.panes);
  }

  toggleSidebar(): void {
    this.sidebar = !this.sidebar;
    this.resize(this.size);
  }

  /** Makes this client the one whose layout sizes these panes, by default those of its current tab. */
  used(panes = this.tabPanes()): void {
    this.project.workspace.latest = this.layout;
    for (const pane of panes) pane.takeSizeFrom(this.layout);
    this.project.host.changed();
  }

  tabPanes(): Pane[] {
    return this.layout.tab?.surfaces.flatMap((surface) => this.project.paneAt(surface) ?? []) ?? [];
  }

  type(event: KeyEvent | PasteEvent): void {
    const { focused, layout } = this;
    if (!focused) return;
    if (focused.layout !== layout || this.project.workspace.latest !== layout) this.used([focused]);
    this.typedAt = performance.now();
    this.painter.expectEcho(focused);
    if (this.broadcast) this.broadcast.type(event, focused);
    else focused.input.send(event);
    focused.pty?.expectEcho();
  }

  /** Marks the focused pane as seen. */
  look(): void {
    const pane = this.watching ? this.focused : undefined;
    this.lookAt(pane);
    pane?.markSeen();
  }

  refresh(): void {
    const view = buildView(this);
    this.painter.show(
      view,
      view.tiles.flatMap(({ surface }) => this.project.paneAt(surface) ?? []),
    );
  }

  leave(): void {
    if (this.project.host.successor !== 'restart') this.lookAt(undefined);
    this.painter.stop();
    this.project.workspace.detach(this.layout);
  }

  /** A window in which no program could be read leaves the panes as they are, or agents would wrap their text anew. */
  private areaOr(earlier: Rect): Rect {
    const area = gridArea(this.size, this.sidebar ? this.looks.sidebar : null);
    return atLeast(area, SMALLEST_AREA) ? area : earlier;
  }

  private returnTo({ focused, zoomed, watching }: Place): void {
    const { layout } = this;
    if (focused && this.project.workspace.tabOf(focused)) layout.focus(focused);
    if (layout.isZoomed !== zoomed) layout.toggleZoom();
    // The pane was told long ago that it has the focus.
    this.lookingAt = watching ? this.focused : undefined;
  }

  private joinProject(): ClientLayout {
    const { workspace } = this.project;
    const layout = workspace.attach(this.areaOr(workspace.latest.area));
    for (const pane of this.project.panes) pane.takeSizeFrom(layout);
    this.project.host.changed();
    return layout;
  }

  private lookAt(pane: Pane | undefined): void {
    const before = this.lookingAt;
    if (pane === before) return;
    this.lookingAt = pane;
    const elsewhere = (one: Pane) =>
      [...one.project.host.attachedClients].some((other) => other !== this && other.lookingAt === one);
    if (before && !elsewhere(before)) before.input.send({ type: 'focus', focused: false });
    if (pane && !elsewhere(pane)) pane.input.send({ type: 'focus', focused: true });
  }
}
