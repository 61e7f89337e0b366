import type { App } from '../app.ts';
import type { DecodedInput, TerminalReply } from './decoder.ts';
import { MouseRouter } from './mouse-router.ts';

/** The longest that keys wait for the action before them: a stalled host must not take away "detach". */
const MAX_HOLD_MS = 2000;

type UserInput = Exclude<DecodedInput, TerminalReply>;

/** Takes input strictly in order, so that what is typed right after a split lands in the new pane. */
export class InputQueue {
  private events: UserInput[] = [];
  private next = 0;
  private draining = false;
  private readonly mouse: MouseRouter;

  constructor(private readonly app: App) {
    this.mouse = new MouseRouter(app);
  }

  push(event: UserInput): void {
    this.events.push(event);
    if (this.draining) return;
    this.draining = true;
    // Once the whole read is decoded, so that a burst of keys goes to the host as one message.
    queueMicrotask(() => void this.drain());
  }

  private async drain(): Promise<void> {
    for (let event = this.events[this.next++]; event; event = this.events[this.next++]) {
      try {
        const outcome = this.route(event);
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

  private holdFor(outcome: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, MAX_HOLD_MS);
      void outcome.catch(this.app.fail).finally(() => {
        clearTimeout(timer);
        this.app.redraw();
        resolve();
      });
    });
  }

  private route(event: UserInput): unknown {
    const { keys } = this.app;
    if (event.type === 'key') return keys.press(event);
    if (event.type === 'paste') return keys.paste(event);
    keys.flush();
    if (event.type === 'mouse') return this.mouse.route(event);
    if (event.type === 'focus') return this.app.windowFocusChanged(event.focused);
    return this.app.say(event.message, 'bad');
  }
}
