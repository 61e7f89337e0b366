import type { ActionName } from '../../../commands/index.ts';
import { sizedPopupRect } from '../../../layout/amount.ts';
import { clamp, contains, popupRect, type Rect } from '../../../layout/rect.ts';
import type { Params } from '../../../protocol/requests/index.ts';
import type { PopupInfo } from '../../../protocol/requests/popup.ts';
import type { KeyEvent, MouseEvent, PasteEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import { drawBox } from '../../core/chrome/frame.tsx';
import { drawPaneContent } from '../../core/chrome/pane-content.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { fadeBackdrop } from '../../widgets/backdrop.ts';
import { confirm } from '../../widgets/confirm.ts';

type PopupInput = Params<'popup.input'>['event'];

/** It is shown on the frame, since the program has all of the inside. */
const STOP_KEY = { text: 'C-c stop', tone: 'accent' } as const;

/** The actions that work on top of an editor. Any other would act on something that the editor hides. */
const OVER_AN_EDITOR: ActionName[] = ['detach', 'help', 'redraw', 'paste', 'accept-copy', 'inbox', 'machines'];

/** A terminal on the host, drawn above everything else. */
export class PopupView implements Overlay {
  readonly keeps = true;
  private info: PopupInfo | undefined;
  /** What was typed before the host had started the program. */
  private readonly early: PopupInput[] = [];
  private rect: Rect | undefined;

  /** With `isAwaited`, it is an editor that this client has opened itself, and whose result it waits for. */
  constructor(
    private readonly app: App,
    readonly isAwaited = false,
  ) {}

  get screenId(): string | undefined {
    return this.info?.id;
  }

  get opaque(): boolean {
    return this.info?.fullWindow ?? false;
  }

  get mode(): string {
    return this.opaque ? 'EDITOR' : '';
  }

  connect(info: PopupInfo): void {
    this.info = info;
    // A host that has taken the popup over has yet to hear its size.
    this.rect = undefined;
    for (const event of this.early.splice(0)) this.send(event);
  }

  /** The key that closes a pane closes the user's popup, rather than the pane that it hides. */
  takesAction(name: ActionName): boolean {
    const { app, info } = this;
    if (info?.fullWindow) return this.editorTakes(name, info.id);
    if (name !== 'close' || !info?.ownSize) return false;
    const question = { title: `Close ${info.title}?`, text: 'This ends it and whatever it started.', verb: 'close' };
    confirm(app, question, () => app.host.request('popup.close', { id: info.id }));
    return true;
  }

  hints(): Hint[] {
    if (this.opaque && !this.isAwaited) return this.app.keymap.hints({ close: 'hide', detach: 'detach' });
    return this.info?.ownSize ? this.app.keymap.hints({ close: 'close', detach: 'detach' }) : [];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    if (!this.info) return;
    const { id, title, fullWindow, ownSize } = this.info;
    const rect = ownSize ? sizedPopupRect(window, ownSize) : popupRect(window, fullWindow);
    const { x, y, cols, rows } = rect;
    if (cols !== this.rect?.cols || rows !== this.rect.rows)
      this.app.host.tell('popup.resize', { id, size: { cols, rows } });
    this.rect = rect;
    if (!fullWindow) {
      fadeBackdrop(canvas, window);
      const [closeKey] = this.app.keymap.hints({ close: 'close' });
      const status = ownSize ? closeKey && { ...STOP_KEY, text: closeKey.join(' ') } : STOP_KEY;
      drawBox(canvas, { x: x - 1, y: y - 1, cols: cols + 2, rows: rows + 2 }, { title, status });
    }
    const screen = this.app.screens.get(id);
    if (screen) drawPaneContent(canvas.grid, rect, screen, focused);
  }

  key(_name: string, event: KeyEvent): void {
    this.send(event);
  }

  paste(event: PasteEvent): void {
    this.send(event);
  }

  mouse(event: MouseEvent): void {
    const { rect } = this;
    // A drag that began inside may go on outside.
    if (!rect || (event.action === 'press' && !contains(rect, event))) return;
    this.send({ ...event, x: clamp(event.x - rect.x, 0, rect.cols - 1), y: clamp(event.y - rect.y, 0, rect.rows - 1) });
  }

  private editorTakes(name: ActionName, id: string): boolean {
    const { app } = this;
    // The user must be able to leave a machine that does not answer.
    if (OVER_AN_EDITOR.includes(name) || app.machine.isUnreachable) return false;
    if (this.isAwaited) {
      app.say('Finish the editor first. If you detach, it runs on.');
      return true;
    }
    app.close(this);
    app.host.tell('editor.hide', { id });
    app.say('The editor runs on. It shows again when you next come to this project.');
    return name === 'close';
  }

  private send(event: PopupInput): void {
    if (this.info) this.app.host.tell('popup.input', { id: this.info.id, event });
    else this.early.push(event);
  }
}
