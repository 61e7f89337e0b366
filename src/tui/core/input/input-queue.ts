import { counted } from '../../../text/words.ts';
import { isCancel } from '../../widgets/dialog.ts';
import type { App } from '../app.ts';
import type { UserInput } from '../terminal/terminal.ts';
import type { Tui } from '../tui.ts';
import { MouseRouter } from './mouse-router.ts';

/** After this long the user may stop waiting for an action: a stalled host must not take away "detach". */
const OVERDUE_MS = 2000;

/**
 * Takes input strictly in order, so that what is typed right after a split lands in the new pane. However slow the
 * split is, it never lands in the old one, where an Enter could answer an agent's question.
 */
export class InputQueue {
  private events: { event: UserInput; at: number }[] = [];
  private next = 0;
  private draining = false;
  /** Set while an overdue action holds the input. */
  private stopWaiting: (() => void) | undefined;
  /** The id of the first request that the latest action can have made. */
  private firstRequest = 0;
  private readonly mice = new WeakMap<App, MouseRouter>();

  constructor(private readonly tui: Tui) {
    tui.on('keysAstray', () => this.dropHeld());
    tui.hasTypedAhead = () => this.holdsText();
  }

  private get app(): App {
    return this.tui.app;
  }

  /** Keys that are pushed together go to the host as one message. */
  push(events: UserInput[]): void {
    const at = performance.now();
    this.tui.typedAt = at;
    for (const event of events) if (!this.cancelsWait(event)) this.events.push({ event, at });
    if (!this.draining) void this.drain();
  }

  /** Esc cancels the action. The prefix only ends the wait, and still counts as a key. */
  private cancelsWait(event: UserInput): boolean {
    if (!this.stopWaiting || event.type !== 'key') return false;
    const name = this.app.keys.nameOf(event);
    const isPrefix = name === this.app.keymap.prefix;
    if (!isPrefix && !isCancel(name)) return false;
    if (!isPrefix) this.app.host.cancel(this.firstRequest);
    this.tui.waitsGivenUp++;
    this.dropHeld();
    this.stopWaiting();
    this.stopWaiting = undefined;
    return !isPrefix;
  }

  private async drain(): Promise<void> {
    this.draining = true;
    for (let input = this.events[this.next++]; input; input = this.events[this.next++]) {
      try {
        this.firstRequest = this.app.host.lastRequest + 1;
        const outcome = this.route(input.event, input.at);
        if (outcome instanceof Promise) await this.holdFor(outcome);
      } catch (error) {
        this.app.fail(error);
      }
    }
    this.events = [];
    this.next = 0;
    this.draining = false;
    this.app.keys.flush();
  }

  private async holdFor(outcome: Promise<unknown>): Promise<void> {
    const { app } = this;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      timer = setTimeout(() => {
        // An overlay takes the keys itself, so none can stray into a pane.
        if (app.overlays.length > 0) {
          this.tui.waitsGivenUp++;
          return resolve();
        }
        this.stopWaiting = resolve;
        app.keys.held = true;
        app.redraw();
      }, OVERDUE_MS);
      void outcome.catch(app.fail).finally(() => {
        app.redraw();
        resolve();
      });
    });
    clearTimeout(timer);
    this.stopWaiting = undefined;
    app.keys.held = false;
    app.redraw();
  }

  /** Keys that begin with the prefix are for canopy, whichever pane has the focus. */
  private holdsText(): boolean {
    const { keys, keymap } = this.app;
    for (const { event } of this.events.slice(this.next)) {
      if (event.type === 'paste') return true;
      if (event.type === 'key') return keys.nameOf(event) !== keymap.prefix;
    }
    return false;
  }

  private dropHeld(): void {
    const held = this.events.splice(this.next);
    this.events.push(...held.filter(({ event }) => event.type === 'focus').slice(-1));
    const typed = held.filter(({ event }) => event.type === 'key' || event.type === 'paste').length;
    if (typed > 0) this.app.say(`Dropped ${counted(typed, 'key')} typed while waiting.`, 'warning');
  }

  private route(event: UserInput, at: number): unknown {
    const { app, tui, mice } = this;
    const { keys } = app;
    if (event.type === 'key') return keys.press(event, at);
    if (event.type === 'paste') return app.takePaste?.(event.text) ?? keys.paste(event);
    keys.flush();
    if (event.type === 'mouse') {
      const mouse = mice.get(app) ?? new MouseRouter(app);
      mice.set(app, mouse);
      return mouse.route(event, at);
    }
    if (event.type === 'focus') {
      tui.windowFocused = event.focused;
      return app.attentionChanged();
    }
    return this.app.say(event.message, 'bad');
  }
}
