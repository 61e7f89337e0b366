import type { Action } from '../../../commands/index.ts';
import type { Rect } from '../../../layout/rect.ts';
import type { KeyEvent, MouseEvent, PasteEvent } from '../../../terminal/input.ts';
import type { App, Target } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { isCancel } from '../../widgets/dialog.ts';
import { ListModel } from '../../widgets/list-model.ts';
import { openEntry, type SidebarEntry, searchText, sidebarEntries } from './entries.ts';
import { drawSidebar } from './sidebar.ts';

/** Where the sidebar is folded away it opens this wide, or fills a window of which that would leave a sliver. */
const FOLDED_COLS = 40;
const SLIVER_COLS = 16;
/** These are the list's even if the key table has them. The other keys of a list do so only if it has not. */
const LIST_KEYS = ['/', 'j', 'k', 'g', 'G', 'Up', 'Down', 'PageUp', 'PageDown', 'Home', 'End'];

/** The sidebar with the keyboard in it. Any key of the key table works here without the prefix, on the chosen entry. */
export class SidebarNavigator implements Overlay {
  readonly mode = 'SIDEBAR';
  private readonly model = new ListModel<SidebarEntry>({ id: ({ key }) => key, text: searchText });

  constructor(
    private readonly app: App,
    entry: string | undefined,
  ) {
    if (!this.list.selectWhere(({ key }) => key === entry))
      this.list.selectWhere(({ key }) => key === app.view.focused);
  }

  /** The list, with the entries of the latest view. */
  private get list(): ListModel<SidebarEntry> {
    this.model.items = sidebarEntries(this.app, this.model.showsQuery);
    return this.model;
  }

  hints(): Hint[] {
    if (this.model.capturesKeys) return this.model.hints();
    const { pane, worktree } = this.list.selected ?? {};
    const { keymap } = this.app;
    const labels = { ...(worktree && { review: 'review' }), ...(pane && { close: 'close', mark: 'mark' }) };
    const actions = keymap
      .hints(labels, true)
      .map(([keys, does]): Hint => [keys.slice(keymap.prefix.length + 1), does]);
    return [
      ['j k', 'move'],
      ['Enter', worktree && !pane ? 'reopen' : 'go'],
      ...actions,
      ['q', 'back'],
      ['/', 'search'],
    ];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const { app, list } = this;
    const folded = window.cols < FOLDED_COLS + SLIVER_COLS ? window.cols : FOLDED_COLS;
    const cols = Math.min(window.cols, app.view.sidebar?.cols ?? folded);
    const x = app.settings.sidebar.side === 'right' ? window.cols - cols : 0;
    list.page = Math.max(1, window.rows - 3);
    canvas.button(window, () => app.close(this));
    drawSidebar(app, canvas, { ...window, x, cols }, list);
    if (list.showsQuery) list.drawQuery(canvas, { x: x + 1, y: window.y + 1, cols: cols - 2, rows: 1 }, focused);
  }

  key(name: string, event: KeyEvent): unknown {
    const { app, list } = this;
    const entry = list.selected;
    const action = app.keymap.actionFor(name);
    if ((list.capturesKeys || !action || LIST_KEYS.includes(name)) && list.key(name, event)) return undefined;
    if (list.capturesKeys) return undefined;
    if (name === 'q' || isCancel(name) || action?.name === 'sidebar') return app.close(this);
    if (name === 'Enter') {
      app.close(this);
      return entry && openEntry(app, entry);
    }
    if (action?.name === 'mark' && entry?.pane) return app.host.request('pane.mark', { pane: entry.pane.id });
    return action && this.run(action, name, { pane: entry?.pane, worktree: entry?.worktree });
  }

  paste({ text }: PasteEvent): void {
    this.list.insert(text);
  }

  mouse(event: MouseEvent): void {
    this.list.mouse(event);
  }

  private async run(action: Action, key: string, target: Target): Promise<unknown> {
    const { app } = this;
    if (action.target === 'focus') {
      app.close(this);
      if (target.pane) await app.host.request('pane.focus', { pane: target.pane.id });
    }
    return app.run(action.name, { key, target });
  }
}
