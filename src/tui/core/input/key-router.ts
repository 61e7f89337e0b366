import type { Binding } from '../../../commands/keymap.ts';
import type { Rect } from '../../../layout/rect.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import { asLegacyKey, keyName } from '../../../terminal/key-names.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../compositor/canvas.ts';
import { onLatinLayout } from './layouts.ts';

const MENU_AFTER_MS = 500;
/** This matches tmux's default `repeat-time`. */
const REPEAT_MS = 500;

/** Sends each key to an action, to a widget, or on to the host for the focused pane. */
export class KeyRouter {
  /** The prefix has been pressed. */
  awaitingKey = false;
  menuShown = false;
  /** Draws the menu of keys that may follow the prefix, and returns where. A feature supplies it. */
  drawMenu: ((canvas: Canvas, window: Rect) => Rect) | undefined;
  /** Runs the command line that a key is bound to. A feature supplies it. */
  runLine: ((line: string, key: string) => Promise<void>) | undefined;
  /** Keys are waiting for a slow action. */
  held = false;
  private menuTimer: NodeJS.Timeout | undefined;
  private repeatUntil = 0;
  private typed: (KeyEvent | PasteEvent)[] = [];

  constructor(private readonly app: App) {}

  /** `at` is when the key arrived. It may have waited since, behind the action of the key before it. */
  press(event: KeyEvent, at: number): unknown {
    const { app } = this;
    const name = this.nameOf(event);
    const afterPrefix = this.awaitingKey;
    // A key that is bound with no prefix means the same at any moment.
    const repeating = at < this.repeatUntil && !app.keymap.root.has(name);
    this.cancel();
    app.notices.dismiss();
    const { prefix, bound, root } = app.keymap;
    if (name === prefix && !(afterPrefix && bound.has(name)))
      return afterPrefix ? this.deliver(event) : this.awaitKey();
    const binding = afterPrefix || repeating ? bound.get(name) : undefined;
    if (binding && (afterPrefix || binding.repeats)) return this.runBinding(binding, name);
    const action = !binding && (afterPrefix || repeating) ? app.keymap.actionFor(name) : undefined;
    if (action && (afterPrefix || action.repeats)) {
      this.flush();
      if (action.repeats) this.repeatUntil = performance.now() + REPEAT_MS;
      return app.run(action.name, { key: name });
    }
    if (!afterPrefix) {
      // A dialog or a popup has keys of its own, and a letter of another script is text.
      const isText = event.key > '\x7f' && !event.mods && name !== event.key;
      const rootBinding = isText || app.overlays.length > 0 ? undefined : root.get(name);
      return rootBinding ? this.runOrPassOn(rootBinding, name, event) : this.deliver(event);
    }
    if (name === 'Escape' || name === 'C-c' || name === 'C-g') return undefined;
    return app.say(
      `${app.keymap.prefix} ${name} does nothing. ${app.keymap.hints({ help: 'lists the keys.' }, true).flat().join(' ')}`,
    );
  }

  /** The name by which the keymap knows a key. A letter of another script that is not bound itself stands for its key. */
  nameOf(event: KeyEvent): string {
    const { keymap } = this.app;
    const name = keyName(asLegacyKey(event));
    if (event.key <= '\x7f' || name === keymap.prefix || keymap.isBound(name)) return name;
    const latin = keyName(asLegacyKey(onLatinLayout(event)));
    // A prefix with no modifier must not swallow a letter of the user's text.
    return event.mods || latin !== keymap.prefix ? latin : name;
  }

  paste(event: PasteEvent): unknown {
    this.cancel();
    return this.deliver(event);
  }

  /** Sends the host the keys that have been typed for panes since the last call. */
  flush(): void {
    const events = this.typed;
    if (events.length === 0) return;
    this.typed = [];
    this.app.host.tell('client.input', { events });
  }

  cancel(): void {
    this.repeatUntil = 0;
    if (!this.awaitingKey) return;
    clearTimeout(this.menuTimer);
    this.awaitingKey = this.menuShown = false;
    this.app.redraw();
  }

  private runBinding({ line, repeats }: Binding, key: string): unknown {
    this.flush();
    if (repeats) this.repeatUntil = performance.now() + REPEAT_MS;
    return this.runLine?.(line, key);
  }

  /** Only the host knows what is in the foreground at this moment, so it is asked for each press. */
  private async runOrPassOn(binding: Binding, key: string, event: KeyEvent): Promise<unknown> {
    const { app } = this;
    const { passTo: programs } = binding;
    this.flush();
    const passes = programs.length > 0 && !app.activeWidget && (await app.host.request('command.passes', { programs }));
    return passes ? this.deliver(event) : this.runBinding({ ...binding, repeats: false }, key);
  }

  private awaitKey(): void {
    this.awaitingKey = true;
    this.menuTimer = setTimeout(() => {
      this.menuShown = true;
      this.app.redraw();
    }, MENU_AFTER_MS);
    this.app.redraw();
  }

  private deliver(event: KeyEvent | PasteEvent): unknown {
    const widget = this.app.activeWidget;
    if (!widget) return void this.typed.push(event);
    this.flush();
    this.app.display.redrawAbove();
    return event.type === 'key' ? widget.key(keyName(asLegacyKey(event)), asLegacyKey(event)) : widget.paste?.(event);
  }
}
