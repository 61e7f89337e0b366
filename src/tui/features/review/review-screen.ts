import { EventEmitter, once } from 'node:events';
import { clamp, type Rect } from '../../../layout/rect.ts';
import type { Comment } from '../../../protocol/diff.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { drawLine } from '../../widgets/line.tsx';
import { wheelStep } from '../../widgets/list-model.ts';
import { DiffSource, type FixedRange, type Query } from './diff-source.ts';
import { matchesIn } from './document/search.ts';
import type { Section } from './document/section.ts';
import { FileTree } from './draw/file-tree.ts';
import { topBar } from './draw/top-bar.ts';
import { Poller } from './poller.ts';
import { type Binding, type Manager, preferences, Reader } from './reader.ts';

/** How often to look for changes that the host cannot announce: a commit, or an edit in the main checkout. */
const RECHECK_MS = 4000;
/** Keys wait this long for a diff that is on its way. Any later, and the reader no longer expects them to act. */
const TYPE_AHEAD_MS = 1800;
const COLS_FOR_TREE = { unified: 80, sideBySide: 150 };

/** One worktree's diff beside its file tree, on the whole screen or in a tile. */
export class ReviewScreen extends Reader {
  readonly mode = 'REVIEW';
  readonly source: DiffSource;
  /** Whether the diff on screen is an earlier one, which is still being checked against the files. */
  checking = false;
  private readonly tree = new FileTree((section) => this.viewport.goToFile(section));
  private readonly poller = new Poller(RECHECK_MS, { task: () => this.fetch(), isShown: () => this.needsRechecks });
  private treeCols = 0;
  /** What the host last said of the worktree when the diff, and the comments, were asked for. */
  private known = { files: '', badges: '' };
  private readonly arrivals = new EventEmitter();
  private searched: { key: string; blobs: Set<string> } | undefined;

  constructor(
    manager: Manager,
    protected readonly keys: Binding<ReviewScreen>[],
    worktree: string,
    range?: FixedRange,
  ) {
    super(manager, worktree, `diff:${worktree}`);
    this.source = new DiffSource(manager.app, worktree, this.viewport, { scope: 'branch', range });
  }

  get title(): string {
    return `review ${this.name}`;
  }

  get showsTree(): boolean {
    return this.treeCols > 0;
  }

  /** A tile may stay open all day, so it polls only when the host's announcements are not enough. */
  private get needsRechecks(): boolean {
    const { query, error, isStale } = this.source;
    if (query.range || !this.isShown) return false;
    return this.fullScreen || !!error || isStale || !this.worktreeView || query.scope === 'uncommitted';
  }

  refresh(): Promise<void> {
    this.known = this.news();
    return this.poller.run();
  }

  /** Shows another scope, base or comparison. */
  show(change: Partial<Query>): Promise<void> {
    const { source } = this;
    source.query = { ...source.query, against: undefined, range: undefined, ...change };
    source.diff = source.error = undefined;
    return this.refresh();
  }

  async refreshComments(): Promise<void> {
    const { diff } = this.source;
    const comments = diff && (await this.source.commentsAt(diff));
    if (comments && diff.to === this.source.diff?.to) this.showComments(comments);
  }

  version({ file }: Section, side: Comment['side']) {
    const blob = (side === 'old' ? file?.oldBlob : file?.newBlob) ?? null;
    return { drawn: { tree: this.source.diff?.to ?? '', blob } };
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { source, viewport } = this;
    this.keepCurrent();
    if (source.diff && !source.query.range) this.followThreads(source.diff.to);
    const context = this.drawContext(canvas);
    const below = { ...rect, y: rect.y + 1, rows: rect.rows - 1 };
    const fits = rect.cols >= COLS_FOR_TREE[preferences.sideBySide ? 'sideBySide' : 'unified'];
    this.treeCols = (preferences.tree ?? fits) && rect.cols >= 40 ? clamp(Math.round(rect.cols * 0.22), 22, 42) : 0;
    drawLine(canvas, rect, topBar(this, rect.cols));
    if (source.error) this.drawMessage(canvas, below, `Cannot show the diff. ${source.error}`, 'bad');
    else if (!source.diff) this.drawMessage(canvas, below, 'Reading the worktree…', 'muted');
    else if (viewport.sections.length === 0) this.drawMessage(canvas, below, source.diff.whenEmpty, 'plain');
    else {
      const lines = { ...below, x: rect.x + this.treeCols, cols: rect.cols - this.treeCols };
      this.drawLines(context, lines, preferences.sideBySide && lines.cols >= 40, focused);
      if (this.showsTree)
        this.tree.draw(context, { ...below, cols: this.treeCols }, viewport.sections, viewport.cursor.section);
      this.loadAhead();
    }
  }

  override mouse(event: MouseEvent): unknown {
    const scrollsTree = wheelStep(event) !== 0 && event.x < this.body.x;
    return scrollsTree ? this.tree.list.mouse(event) : this.source.diff && super.mouse(event);
  }

  override load(section: Section): Promise<void> {
    return this.source.load([section]);
  }

  protected get hasLines(): boolean {
    return !!this.source.diff && !!this.viewport.section;
  }

  protected async awaitLines(): Promise<boolean> {
    if (!this.source.diff && !this.source.error)
      await once(this.arrivals, 'diff', { signal: AbortSignal.timeout(TYPE_AHEAD_MS) }).catch(() => {});
    return this.hasLines;
  }

  protected override async candidates(text: string): Promise<(section: Section) => boolean> {
    const { from = '', to = '' } = this.source.diff ?? {};
    const key = [from, to, text].join();
    if (this.searched?.key !== key) {
      const blobs = await this.app.host.request('review.search', { worktree: this.worktree, from, to, text });
      this.searched = { key, blobs: new Set(blobs) };
    }
    const { blobs } = this.searched;
    return ({ file, path, loaded, comments }) =>
      loaded ||
      comments.length > 0 ||
      matchesIn(path, text).length > 0 ||
      blobs.has(file?.newBlob ?? file?.oldBlob ?? '');
  }

  private async fetch(): Promise<void> {
    const { source } = this;
    for (const how of source.canGlance ? (['glance', 'scan'] as const) : (['scan'] as const)) {
      const comments = await source.fetch(how);
      if (comments) this.showComments(comments);
      this.checking = how === 'glance';
      if (source.diff || source.error) this.arrivals.emit('diff');
      this.app.redraw();
    }
  }

  private news(): { files: string; badges: string } {
    const { badges, ...files } = this.worktreeView ?? {};
    const { query } = this.source;
    const other = this.app.view.worktrees.find(({ name }) => name === query.against)?.tree;
    const turns = this.app.view.panes.filter(({ worktree }) => worktree === this.worktree && query.scope === 'turn');
    return {
      files: JSON.stringify([!query.range && files, other, turns.map(({ state }) => state)]),
      badges: JSON.stringify(badges ?? []),
    };
  }

  private keepCurrent(): void {
    const news = this.news();
    if (news.files !== this.known.files) void this.refresh();
    else if (news.badges !== this.known.badges) void this.refreshComments().catch(this.app.fail);
    this.known = news;
    this.poller.keepPolling();
  }

  /** Loads what is on screen, a screenful either way, and the files that `}`, `{` and `G` would go to. */
  private loadAhead(): void {
    const { viewport, source } = this;
    const { cursor, height, sections } = viewport;
    const first = Math.min(viewport.step(cursor, -2 * height).section, Math.max(0, cursor.section - 1));
    const last = Math.max(viewport.step(cursor, 2 * height).section, cursor.section + 2);
    const around = new Set([...sections.slice(first, last + 1), ...sections.slice(-1)]);
    const near = [...around].filter(({ folded }) => !folded);
    if (near.some(({ loaded }) => !loaded)) void source.load(near);
    for (const section of near.filter(({ hunks }) => hunks?.length)) {
      // A comment may be on a line that no hunk holds.
      const hidden = section.comments
        .filter(({ side, line, endLine }) => side === 'new' && line > 0 && section.hides(endLine))
        .map(({ line, endLine }) => ({ first: line - 1, last: endLine + 1 }));
      if (hidden.length === 0) continue;
      section.revealed.push(...hidden);
      source.reveal(section).catch(() => {});
    }
  }
}
