import { LRUCache } from 'lru-cache';
import type { View } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { pick } from '../../widgets/picker.ts';
import { REVIEW_KEYS, VIEWER_KEYS } from './commands/keys.ts';
import type { Query } from './diff-source.ts';
import { FileViewer } from './files/file-viewer.ts';
import { type Manager, Reader } from './reader.ts';
import { ReviewScreen } from './review-screen.ts';

const MOST_REMEMBERED = 40;

/** Puts reviews and files on the whole screen or in a tile. Either way, each is one object that keeps its place. */
export class ReviewManager implements Manager {
  /** Comments that were typed and then put aside with Escape, by the place that they are about. */
  readonly drafts = new Map<string, string>();
  /** The reviews and file viewers, by project and surface. */
  private readonly readers = new LRUCache<string, Reader>({ max: MOST_REMEMBERED });

  constructor(readonly app: App) {}

  /** Focuses the review's tile if this tab has one, and otherwise fills the screen. A range gets a new review. */
  openReview(worktree: string, shown: Pick<Query, 'range' | 'against'> & { fullScreen?: boolean } = {}): void {
    const { range, against, fullScreen } = shown;
    const { app } = this;
    const screen = range
      ? new ReviewScreen(this, REVIEW_KEYS, worktree, range)
      : (this.readerAt(`diff:${worktree}`) as ReviewScreen);
    const { query } = screen.source;
    screen.checking = true;
    // A comparison or a past diff that was left open must not pass for the worktree's own changes.
    void (query.range === range && query.against === against ? screen.refresh() : screen.show({ against }));
    const { surface } = screen;
    const tiled = !range && !fullScreen && app.view.surfaces.includes(surface) && app.view.focused !== surface;
    if (tiled && !app.overlays.some(({ opaque }) => opaque)) app.host.tell('layout.focus', { surface });
    else this.cover(screen, () => !range);
  }

  openFile(worktree: string, path: string, how: { line?: number | undefined; fullScreen: boolean }): void {
    const viewer = this.readerAt(`file:${worktree}:${path}`) as FileViewer;
    viewer.open(how.line);
    if (how.fullScreen) this.cover(viewer, ({ surface }) => surface.startsWith('file:'));
    else this.app.host.tell('layout.open', { surface: viewer.surface });
  }

  /** Offers every file of the worktree in a picker. */
  async findFile(worktree: string, fullScreen: boolean): Promise<void> {
    const { files, truncated } = await this.app.host.request('file.list', { worktree });
    const items = files.map((path) => ({ label: path, choose: () => this.openFile(worktree, path, { fullScreen }) }));
    pick(this.app, { title: `Open a file${truncated ? ` (of the first ${files.length})` : ''}`, items });
  }

  async leave(reader: Reader): Promise<void> {
    if (reader.fullScreen) this.app.close(reader);
    else await this.app.host.request('layout.close', { surface: reader.surface });
  }

  async toggleTile(reader: Reader): Promise<void> {
    const { app } = this;
    const { surface, worktree } = reader;
    if (!reader.fullScreen) {
      this.cover(reader, () => true);
      return app.host.request('layout.close', { surface });
    }
    this.readers.set(this.keyOf(surface), reader);
    const agent = app.view.panes.find((pane) => pane.worktree === worktree);
    if (agent && app.target.pane?.worktree !== worktree) await app.host.request('pane.focus', { pane: agent.id });
    await app.host.request('layout.open', { surface });
    for (const other of this.covering()) app.close(other);
  }

  /** Gives each of the tab's `diff:` and `file:` tiles its content, and closes those whose worktree is gone. */
  follow(before: View): void {
    const { app, readers } = this;
    const { project, worktrees, surfaces } = app.view;
    const moved = before.project.root !== project.root;
    const gone = before.worktrees.map(({ name }) => name).filter((name) => !worktrees.some((one) => one.name === name));
    for (const reader of this.covering()) if (moved || gone.includes(reader.worktree)) app.close(reader);
    for (const { worktree, surface } of moved || gone.length === 0 ? [] : [...readers.values()]) {
      if (gone.includes(worktree)) readers.delete(this.keyOf(surface));
    }
    for (const [surface, widget] of app.tiles) if (widget instanceof Reader) app.tiles.delete(surface);
    for (const surface of surfaces) {
      const reader = this.readerAt(surface);
      if (reader) app.tiles.set(surface, reader);
    }
  }

  private keyOf(surface: string): string {
    return `${this.app.view.project.root}\0${surface}`;
  }

  private readerAt(surface: string): Reader | undefined {
    const { readers } = this;
    const [, kind, worktree = '', path = ''] = /^(diff|file):([^:]+):?(.*)$/s.exec(surface) ?? [];
    if (!kind) return undefined;
    const key = this.keyOf(surface);
    if (!readers.has(key) && kind === 'diff') readers.set(key, new ReviewScreen(this, REVIEW_KEYS, worktree));
    if (!readers.has(key)) readers.set(key, new FileViewer(this, VIEWER_KEYS, worktree, path));
    return readers.get(key);
  }

  private covering(): Reader[] {
    return this.app.overlays.filter((overlay) => overlay instanceof Reader);
  }

  private cover(reader: Reader, replacing: (other: Reader) => boolean): void {
    const { app } = this;
    const others = this.covering().filter((other) => other === reader || replacing(other));
    // The new one opens before the others close, so that the panes beneath never count as seen.
    app.open(reader);
    for (const other of others) app.close(other);
  }
}
