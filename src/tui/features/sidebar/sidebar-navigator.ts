import type { Action } from '../../../commands/index.ts';
import { clamp, type Rect } from '../../../layout/rect.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import type { App, Target } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { isCancel } from '../../widgets/box.ts';
import { drawSidebar } from './sidebar.ts';
import { openEntry, type SidebarEntry, sidebarEntries } from './sidebar-entries.ts';

const FOLDED_COLS = 40;
const STEPS: Record<string, number> = {
  j: 1,
  Down: 1,
  k: -1,
  Up: -1,
  PageDown: 10,
  PageUp: -10,
  G: 1e6,
  End: 1e6,
  g: -1e6,
  Home: -1e6,
};

/** The sidebar with the keyboard in it. Any key of the key table works here without the prefix, on the chosen entry. */
export class SidebarNavigator implements Overlay {
  readonly mode = 'SIDEBAR';
  private chosen: string | undefined;

  constructor(
    private readonly app: App,
    entry: string | undefined,
  ) {
    this.chosen = sidebarEntries(app.view).some(({ key }) => key === entry) ? entry : (app.view.focused ?? undefined);
  }

  private get entry(): SidebarEntry | undefined {
    const entries = sidebarEntries(this.app.view);
    return entries.find(({ key }) => key === this.chosen) ?? entries[0];
  }

  hints(): Hint[] {
    const { pane, worktree } = this.entry ?? {};
    const { keymap } = this.app;
    const labels = { ...(worktree && { review: 'review' }), ...(pane && { close: 'close', mark: 'mark' }) };
    const actions = keymap
      .hints(labels, true)
      .map(([keys, does]): Hint => [keys.slice(keymap.prefix.length + 1), does]);
    return [['j k', 'move'], ['Enter', worktree && !pane ? 'reopen' : 'go'], ...actions, ['q', 'back']];
  }

  draw(canvas: Canvas, window: Rect): void {
    const cols = this.app.view.area.x || Math.min(window.cols, FOLDED_COLS);
    canvas.button(window, () => this.app.close(this));
    drawSidebar(this.app, canvas, { ...window, cols }, this.entry?.key);
  }

  key(name: string): unknown {
    const { app, entry } = this;
    const step = STEPS[name];
    if (step) return this.move(step);
    const action = app.keymap.actionFor(name);
    if (name === 'q' || isCancel(name) || action?.name === 'sidebar') return app.close(this);
    if (name === 'Enter') {
      app.close(this);
      return entry && openEntry(app, entry);
    }
    if (action?.name === 'mark' && entry?.pane) return app.host.request('pane.mark', { pane: entry.pane.id });
    return action && this.run(action, name, { pane: entry?.pane, worktree: entry?.worktree });
  }

  mouse({ button }: MouseEvent): void {
    if (button === 'wheelUp' || button === 'wheelDown') this.move(button === 'wheelUp' ? -1 : 1);
  }

  private async run(action: Action, key: string, target: Target): Promise<unknown> {
    const { app } = this;
    if (action.target === 'focus') {
      app.close(this);
      if (target.pane) await app.host.request('pane.focus', { pane: target.pane.id });
    }
    return app.run(action.name, { key, target });
  }

  private move(by: number): void {
    const keys = sidebarEntries(this.app.view).map(({ key }) => key);
    this.chosen = keys[clamp(keys.indexOf(this.entry?.key ?? '') + by, 0, keys.length - 1)];
  }
}
