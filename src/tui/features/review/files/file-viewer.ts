import { setTimeout as sleep } from 'node:timers/promises';
import type { Rect } from '../../../../layout/rect.ts';
import type { FileContent } from '../../../../protocol/git-facts.ts';
import { messageOf } from '../../../../store/errors.ts';
import type { Canvas } from '../../../core/compositor/canvas.ts';
import { shorten } from '../../../core/compositor/text.ts';
import { drawLine, type Line, SPACER } from '../../../widgets/line.tsx';
import { linesOfText } from '../document/line.ts';
import { Section } from '../document/section.ts';
import { Poller } from '../poller.ts';
import { type Binding, type Manager, Reader } from '../reader.ts';

/** The file is polled, because git may ignore it, and then no snapshot would show a change to it. */
const RECHECK_MS = 500;
/** A little longer than the worker waits for the disk, so this expires only if the worker or the host is stuck. */
const TIMEOUT_MS = 2700;
const MIN_PATH_COLS = 12;
const NO_ANSWER = {
  stamp: undefined,
  content: { kind: 'unavailable', note: 'Worktree unavailable: no answer in 2.5 s' },
} as const;

/** A file of a worktree as it is on disk now. */
export class FileViewer extends Reader {
  readonly mode = 'FILE';
  readonly title: string;
  protected readonly hasLines = true;
  private readonly section: Section;
  private readonly poller = new Poller(RECHECK_MS, { task: () => this.read(), isShown: () => this.isShown });
  private content: FileContent | undefined;
  private stamp: string | undefined;
  /** Whether the content has yet to be checked against the disk since the viewer came into view. */
  private unchecked = true;
  private wantedLine: number | undefined;
  private news = '';

  constructor(
    manager: Manager,
    protected readonly keys: Binding<Reader>[],
    worktree: string,
    path: string,
  ) {
    super(manager, worktree, `file:${worktree}:${path}`);
    this.title = path.slice(path.lastIndexOf('/') + 1);
    this.section = new Section(path);
    this.viewport.replace([this.section]);
  }

  open(line: number | undefined): void {
    this.wantedLine = line;
    this.unchecked = true;
    void this.refresh();
  }

  refresh(): Promise<void> {
    return this.poller.run();
  }

  async refreshComments(): Promise<void> {
    const { app, worktree } = this;
    if (app.view.project.isRepository) this.showComments(await app.host.request('comment.list', { worktree }));
  }

  version() {
    const { text = '', base64 } = this.content?.kind === 'text' ? this.content : {};
    return { content: { text, base64 } };
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    this.followThreads();
    const { content, section, viewport } = this;
    if (this.poller.keepPolling()) this.unchecked = true;
    this.followWorktree();
    const context = this.drawContext(canvas);
    const below = { ...rect, y: rect.y + 1, rows: rect.rows - 1 };
    let position = '';
    if (!content || this.unchecked) this.drawMessage(canvas, below, 'Reading the file…', 'muted');
    else if (content.kind !== 'text')
      this.drawMessage(canvas, below, content.note, 'size' in content ? 'plain' : 'bad');
    else if (content.text === '') this.drawMessage(canvas, below, 'Empty file', 'plain');
    else {
      this.fit(below, false);
      this.goToWantedLine();
      this.drawLines(context, below, false, focused);
      const at = viewport.row?.kind === 'code' ? `${viewport.row.line.newLine}/` : '';
      const encoding = content.encoding === 'utf8' ? '' : 'Not UTF-8  ';
      position = `  ${encoding}${at}${section.whole?.length} `;
    }
    const bar: Line = [
      { text: ` ${shorten(this.name, rect.cols >> 2, 'end')}  `, tone: 'accent', bold: true },
      { text: section.path, bold: true, yields: 'truncate-start' },
      SPACER,
      position.length + MIN_PATH_COLS <= rect.cols && { text: position, tone: 'muted' },
    ];
    drawLine(canvas, rect, bar, (style) => context.palette.on('bar', style));
  }

  protected async awaitLines(): Promise<boolean> {
    if (this.unchecked) await this.refresh();
    return true;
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
    // Over ssh a large file may take longer than that, and a stall is noticed by the link itself.
    const late = app.machine.remote ? [] : [sleep(TIMEOUT_MS, NO_ANSWER, { ref: false })];
    const { stamp, content } = await Promise.race([answer, ...late]);
    if (before && app.machine.isUnreachable) {
      this.unchecked = false;
      return app.redraw();
    }
    const changed = content !== undefined && JSON.stringify(content) !== JSON.stringify(before);
    if (changed || this.unchecked) app.redraw();
    [this.stamp, this.unchecked] = [stamp, false];
    if (!changed) return;
    this.content = content;
    // While the file is gone its last lines stay, unseen, so that the place is kept if it comes back.
    if (content.kind !== 'text') return;
    section.whole = linesOfText(content.text);
    section.changed();
    if (before) this.refreshComments().catch(() => {});
  }
}
