import { clamp, contains, type Rect } from '../../../layout/rect.ts';
import { type Comment, MAIN_CHECKOUT } from '../../../protocol/diff.ts';
import type { WorktreeView } from '../../../protocol/view.ts';
import type { KeyEvent, MouseEvent, PasteEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import type { Hint, Overlay, TileWidget } from '../../core/widget.ts';
import { isCancel } from '../../widgets/dialog.ts';
import { drawLine } from '../../widgets/line.tsx';
import { wheelStep } from '../../widgets/list-model.ts';
import { TextField } from '../../widgets/text-field.ts';
import type { Tone } from '../../widgets/theme.ts';
import { paragraphs, type Row } from './document/rows.ts';
import { rowMatches } from './document/search.ts';
import type { Section } from './document/section.ts';
import { Syntax } from './document/syntax.ts';
import { type Place, Viewport } from './document/viewport.ts';
import type { DrawContext } from './draw/code-row.ts';
import { drawDocument } from './draw/document.ts';
import { Palette } from './draw/palette.ts';
import { Threads } from './threads.ts';

export const KEY_GROUPS = ['answering', 'moving', 'what is shown', 'changing files', 'other'] as const;

/** How diffs are shown. Every review of this client shares these, so that Tab changes only the worktree. */
export const preferences = {
  sideBySide: false,
  wraps: true,
  ignoreWhitespace: false,
  /** Until the user chooses, the file tree shows wherever there is room for it. */
  tree: undefined as boolean | undefined,
};

/** A key of a review or a file viewer. The tables are in commands/keys.ts. */
export interface Binding<On> {
  keys: string[];
  group: (typeof KEY_GROUPS)[number];
  help: string;
  /** The status line shows `word` for the key whenever `when` holds. Lower ranks come first. */
  hint?: [rank: number, word: string];
  when?(on: On): unknown;
  /** The key also works when there are no lines on screen. */
  always?: true;
  run(on: On): unknown;
}

/** What readers and their commands ask of `ReviewManager`, which in turn imports them. */
export interface Manager {
  readonly app: App;
  readonly drafts: Map<string, string>;
  openReview(worktree: string, shown?: { against?: string; fullScreen?: boolean }): void;
  openFile(worktree: string, path: string, how: { line?: number | undefined; fullScreen: boolean }): void;
  findFile(worktree: string, fullScreen: boolean): Promise<void>;
  leave(reader: Reader): Promise<void>;
  toggleTile(reader: Reader): Promise<void>;
}

interface RowSearch {
  direction: 1 | -1;
  wanted(row: Row, section: Section, index: number, rows: Row[]): boolean;
  /** Sections for which this is false are passed over without being loaded. */
  mayHold(section: Section): boolean;
  wraps?: boolean;
}

/** What the review screen and the file viewer share: a cursor on lines, search, comments and the mouse. */
export abstract class Reader implements Overlay, TileWidget {
  readonly opaque = true;
  readonly viewport = new Viewport();
  /** The user's own, and then the pull request's threads. */
  comments: Comment[] = [];
  query = '';
  shift = 0;
  /** Where the lines were last drawn. */
  body: Rect = { x: 0, y: 0, cols: 0, rows: 0 };
  abstract readonly title: string;
  protected abstract readonly keys: Binding<Reader>[];
  /** Whether the keys that act on lines are offered. */
  protected abstract readonly hasLines: boolean;
  private readonly syntax = new Syntax(this.viewport, () => this.app.redraw());
  private readonly threads = new Threads(this, () => this.showComments(this.comments.filter(({ thread }) => !thread)));
  private searchField: TextField | undefined;

  constructor(
    readonly manager: Manager,
    readonly worktree: string,
    readonly surface: string,
  ) {}

  get app(): App {
    return this.manager.app;
  }

  get name(): string {
    return this.worktree === MAIN_CHECKOUT ? this.app.view.project.name : this.worktree;
  }

  get worktreeView(): WorktreeView | undefined {
    return this.app.view.worktrees.find(({ name }) => name === this.worktree);
  }

  get fullScreen(): boolean {
    return this.app.overlays.includes(this);
  }

  protected get isShown(): boolean {
    if (!this.app.machine.isOnScreen) return false;
    const cover = this.app.overlays.findLast(({ opaque }) => opaque);
    if (cover) return cover === this;
    return this.app.view.tiles.some(({ surface }) => this.app.tiles.get(surface) === this);
  }

  abstract draw(canvas: Canvas, rect: Rect, focused: boolean): void;
  /** Reads everything again, and keeps the reader's place. */
  abstract refresh(): Promise<void>;
  abstract refreshComments(): Promise<void>;
  /** Returns the version of the file to which a comment's line numbers refer. */
  abstract version(
    section: Section,
    side: Comment['side'],
  ): { drawn: { tree: string; blob: string | null } } | { content: { text: string; base64?: string | undefined } };
  /** Resolves to whether the keys that act on lines can run. If lines are on their way, it waits for them. */
  protected abstract awaitLines(): Promise<boolean>;

  /** Loads a section's lines, for a reader that does not get them all at once. */
  async load(_section: Section): Promise<void> {}

  /** Returns a test of whether a section may hold the text, so that a search need not load the others. */
  protected async candidates(_text: string): Promise<(section: Section) => boolean> {
    return () => true;
  }

  hints(): Hint[] {
    if (this.searchField) return Object.entries({ Enter: 'search', Esc: 'cancel' });
    return this.keys
      .filter(({ always, when }) => (always || this.hasLines) && (!when || when(this)))
      .flatMap(({ keys: [key = ''], hint }) => (hint ? { key, rank: hint[0], word: hint[1] } : []))
      .sort((a, b) => a.rank - b.rank)
      .map(({ key, word }) => [key, word]);
  }

  key(name: string, event?: KeyEvent): unknown {
    const field = this.searchField;
    this.app.redraw();
    if (!field || !event) return this.press(name).finally(() => this.app.redraw());
    if (name !== 'Enter' && !isCancel(name)) return field.key(name, event);
    this.searchField = undefined;
    if (name !== 'Enter') return undefined;
    this.query = field.value || this.query;
    return this.findNext(1);
  }

  paste({ text }: PasteEvent): void {
    this.searchField?.insert(text);
  }

  mouse(event: MouseEvent): unknown {
    const { viewport, body } = this;
    if (wheelStep(event)) return viewport.scroll(wheelStep(event));
    const pressed = event.action === 'press';
    if (event.button !== 'left' || event.action === 'release' || (pressed && !contains(body, event))) return undefined;
    const places = viewport.visible();
    const y = clamp(event.y - body.y, 0, places.length - 1);
    const place = places[y];
    if (!place || (!pressed && place.section !== viewport.cursor.section)) return undefined;
    viewport.selectedFrom = pressed ? undefined : (viewport.selectedFrom ?? viewport.cursor.row);
    viewport.jump(place, y);
    const kind = viewport.row?.kind;
    return pressed && (kind === 'gap' || kind === 'header') && this.key('Enter');
  }

  startSearch(): void {
    this.searchField = new TextField();
  }

  async findNext(direction: 1 | -1): Promise<void> {
    const { query, viewport } = this;
    if (query === '') return this.app.say('Press / to search.');
    const wanted = (row: Row, { path }: Section) => rowMatches(row, path, query);
    const place = await this.seek({ direction, wanted, mayHold: await this.candidates(query), wraps: true });
    if (place) viewport.reveal(place);
    else this.app.say(`No match for "${query}".`, 'warning');
    this.app.redraw();
  }

  /** Finds the next wanted row from the cursor, and loads files on the way. */
  async seek({ direction, wanted, mayHold, wraps }: RowSearch): Promise<Place | undefined> {
    const { viewport } = this;
    const { sections, cursor } = viewport;
    for (let turn = 0; turn <= sections.length; turn++) {
      const unwrapped = cursor.section + turn * direction;
      const index = wraps ? (unwrapped + sections.length) % sections.length : unwrapped;
      const section = sections[index];
      if (!section) break;
      if (!mayHold(section)) continue;
      await this.load(section);
      if (viewport.sections !== sections) break;
      const wasFolded = section.folded;
      section.fold(false);
      const rows = viewport.rowsOf(index);
      const first = turn === 0 ? viewport.cursor.row + direction : direction > 0 ? 0 : rows.length - 1;
      for (let row = first; row >= 0 && row < rows.length; row += direction) {
        if (wanted(rows[row] as Row, section, row, rows)) return { section: index, row };
      }
      section.fold(wasFolded);
    }
    return undefined;
  }

  private async press(name: string): Promise<unknown> {
    const binding = this.keys.find(({ keys }) => keys.includes(name));
    return binding && (binding.always || (await this.awaitLines())) && binding.run(this);
  }

  /** Call when drawing. `tree` holds the files that are shown; without it, they are those on disk. */
  protected followThreads(tree?: string): void {
    this.threads.follow(tree);
  }

  protected showComments(own: Comment[]): void {
    const comments = [...own, ...this.threads.placed];
    this.comments = comments;
    for (const section of this.viewport.sections) {
      const here = comments.filter(({ path }) => path === section.path);
      if (JSON.stringify(here) === JSON.stringify(section.comments)) continue;
      const posts = (some: Comment[]) => some.reduce((sum, { thread }) => sum + (thread?.posts.length ?? 0), 0);
      // The file may have been viewed before a reviewer wrote about it.
      if (section.viewed === 'yes' && posts(here) > posts(section.comments)) section.fold(false);
      section.comments = here;
      section.changed();
    }
    this.app.redraw();
  }

  protected drawContext(canvas: Canvas): DrawContext {
    return {
      canvas,
      palette: new Palette(this.app.terminal.abilities),
      query: this.searchField?.value ?? this.query,
      shift: preferences.wraps ? 0 : this.shift,
    };
  }

  protected fit(rect: Rect, sideBySide: boolean): void {
    this.body = rect;
    this.viewport.fit({ cols: rect.cols, sideBySide, wraps: preferences.wraps }, rect.rows);
  }

  /** Draws a message in the middle of where the lines would be. */
  protected drawMessage(canvas: Canvas, rect: Rect, message: string, tone: Tone): void {
    const lines = paragraphs(message, Math.min(rect.cols - 2, 72)).slice(0, Math.max(0, rect.rows));
    const indent = Math.max(0, (rect.cols - Math.max(0, ...lines.map(widthOf))) >> 1);
    const top = rect.y + Math.floor((rect.rows - lines.length) * 0.4);
    for (const [index, text] of lines.entries())
      drawLine(canvas, { x: rect.x + indent, y: top + index, cols: rect.cols - indent, rows: 1 }, [{ text, tone }]);
  }

  protected drawLines(context: DrawContext, rect: Rect, sideBySide: boolean, focused: boolean): void {
    const { searchField, viewport } = this;
    this.fit(rect, sideBySide);
    if (rect.rows < 1 || rect.cols < 12) return;
    drawDocument(context, rect, viewport, focused);
    if (context.palette.hasTints) this.syntax.catchUp();
    if (!searchField) return;
    const line = { ...rect, y: rect.y + rect.rows - 1, rows: 1 };
    drawLine(context.canvas, line, [{ text: ' /', tone: 'accent', bold: true }]);
    searchField.draw(context.canvas, { ...line, x: line.x + 2, cols: line.cols - 2 }, focused, this.query);
  }
}
