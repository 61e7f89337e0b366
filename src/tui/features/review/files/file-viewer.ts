import { setTimeout as sleep } from 'node:timers/promises';
import type { Rect } from '../../../../layout/rect.ts';
import type { FileContent } from '../../../../protocol/git-facts.ts';
import { messageOf } from '../../../../store/errors.ts';
import type { Canvas } from '../../../core/compositor/canvas.ts';
import type { Hint } from '../../../core/widget.ts';
import { bindingFor, hintsFor, VIEWER_KEYS } from '../commands/keys.ts';
import type { Desk } from '../desk.ts';
import { linesOfText } from '../document/line.ts';
import { Section } from '../document/section.ts';
import { drawMessage } from '../draw/message.ts';
import { Pen, shorten } from '../draw/pen.ts';
import { Reader } from '../reader.ts';
import { Upkeep } from '../upkeep.ts';

/** The file may be ignored by git, so no snapshot would tell of a change to it. */
const RECHECK_MS = 500;
/** A little more than the worker gives the disk, for when it is the worker or the host that is stuck. */
const PATIENCE_MS = 2700;
const SILENCE = {
  stamp: undefined,
  content: { kind: 'unavailable', note: 'Worktree unavailable: no answer in 2.5 s' },
} as const;

/** A file of a worktree as it is on disk now. */
export class FileViewer extends Reader {
  readonly mode = 'FILE';
  readonly title: string;
  private readonly section: Section;
  private readonly upkeep = new Upkeep(
    () => this.read(),
    RECHECK_MS,
    () => this.isShown,
  );
  private content: FileContent | undefined;
  private stamp: string | undefined;
  /** What it holds has not been checked against the disk since it came into view. */
  private doubtful = true;
  private wantedLine: number | undefined;
  private news = '';

  constructor(desk: Desk, worktree: string, path: string) {
    super(desk, worktree, `file:${worktree}:${path}`);
    this.title = path.slice(path.lastIndexOf('/') + 1);
    this.section = new Section(path);
    this.viewport.replace([this.section]);
  }

  open(line: number | undefined): void {
    this.wantedLine = line;
    this.doubtful = true;
    void this.refresh();
  }

  refresh(): Promise<void> {
    return this.upkeep.run();
  }

  async refreshComments(): Promise<void> {
    const { app, worktree } = this;
    if (app.view.project.isRepository) this.showComments(await app.host.request('comment.list', { worktree }));
  }

  version() {
    const { text = '', base64 } = this.content?.kind === 'text' ? this.content : {};
    return { content: { text, base64 } };
  }

  /** The file is read whole. */
  load(): Promise<void> {
    return Promise.resolve();
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { content, section, viewport } = this;
    if (this.upkeep.keepUp()) this.doubtful = true;
    this.followWorktree();
    const brush = this.brush(canvas);
    const below = { ...rect, y: rect.y + 1, rows: rect.rows - 1 };
    const pen = new Pen(canvas, brush.palette, { ...rect, rows: 1 }, 'bar');
    if (!content || this.doubtful) drawMessage(brush, below, 'Reading the file…', 'muted');
    else if (content.kind !== 'text') drawMessage(brush, below, content.note, 'size' in content ? 'plain' : 'bad');
    else if (content.text === '') drawMessage(brush, below, 'Empty file', 'plain');
    else {
      this.fit(below, false);
      this.goToWantedLine();
      this.drawLines(brush, below, false, focused);
      const at = viewport.row?.kind === 'code' ? `${viewport.row.line.newLine}/` : '';
      const encoding = content.encoding === 'utf8' ? '' : 'Not UTF-8  ';
      pen.writeLast([{ text: `  ${encoding}${at}${section.whole?.length} `, tone: 'muted' }], 12);
    }
    pen.write({ text: ` ${shorten(this.name, rect.cols >> 2, 'end')}  `, tone: 'accent', bold: true });
    pen.write({ text: shorten(section.path, pen.room, 'start'), bold: true });
  }

  protected async press(name: string): Promise<unknown> {
    const binding = bindingFor(VIEWER_KEYS, name);
    if (binding && !binding.always && this.doubtful) await this.refresh();
    return binding?.run(this);
  }

  protected keyHints(): Hint[] {
    return hintsFor(VIEWER_KEYS, this);
  }

  protected candidates(): Promise<() => boolean> {
    return Promise.resolve(() => true);
  }

  private goToWantedLine(): void {
    const { wantedLine, viewport } = this;
    if (!wantedLine) return;
    this.wantedLine = undefined;
    const row = viewport
      .rowsOf(0)
      .findLastIndex((one) => one.kind === 'code' && !one.continues && (one.line.newLine ?? 0) <= wantedLine);
    viewport.jump({ section: 0, row: Math.max(0, row) }, Math.floor(viewport.height / 3));
  }

  private followWorktree(): void {
    const news = JSON.stringify(this.worktreeView ?? {});
    if (news === this.news) return;
    this.news = news;
    void this.refresh();
    // If the worktree is in trouble, reading the file will say so.
    this.refreshComments().catch(() => {});
  }

  private async read(): Promise<void> {
    const { app, worktree, section, content: before } = this;
    const answer = app.host
      .request('file.read', { worktree, path: section.path, stamp: this.stamp })
      .catch((error) => ({ stamp: undefined, content: { kind: 'unreadable', note: messageOf(error) } as FileContent }));
    const { stamp, content } = await Promise.race([answer, sleep(PATIENCE_MS, SILENCE, { ref: false })]);
    const changed = content !== undefined && JSON.stringify(content) !== JSON.stringify(before);
    if (changed || this.doubtful) app.redraw();
    [this.stamp, this.doubtful] = [stamp, false];
    if (!changed) return;
    this.content = content;
    // While the file is gone its last lines stay, unseen, so that the place is kept if it comes back.
    if (content.kind !== 'text') return;
    section.whole = linesOfText(content.text);
    section.changed();
    if (before) this.refreshComments().catch(() => {});
  }
}
