import { EventEmitter } from 'node:events';
import type { HostClient, Request } from '../../client/host-client.ts';
import { ACTIONS, type ActionName } from '../../commands/index.ts';
import { actionNamed, type Keymap } from '../../commands/keymap.ts';
import type { Rect } from '../../layout/rect.ts';
import { paneIdOf } from '../../layout/tree.ts';
import type { ClientSettings } from '../../protocol/requests/client.ts';
import type { HostEvents, PaneView, Tone, View, WorktreeView } from '../../protocol/view.ts';
import { messageOf } from '../../store/errors.ts';
import type { Screen } from '../../terminal/screen.ts';
import { type ActionHandler, type ActionInput, checkTarget } from './actions.ts';
import type { Notices } from './chrome/notices.tsx';
import type { Canvas } from './compositor/canvas.ts';
import type { Display } from './display.ts';
import { KeyRouter } from './input/key-router.ts';
import type { KnownMachine } from './known-machine.ts';
import { updateScreens } from './screens.ts';
import type { Terminal } from './terminal/terminal.ts';
import type { Tui } from './tui.ts';
import type { CopyWidget, Overlay, TileWidget, Widget } from './widget.ts';

/** What an action acts on. */
export interface Target {
  pane?: PaneView | undefined;
  worktree?: WorktreeView | undefined;
}

type RunOptions = Pick<ActionInput, 'key' | 'argument'> & { target?: Target };

interface AppEvents {
  /** A new view is in place, and about to be drawn. */
  view: [before: View];
  /** Its machine has come on screen, in place of another. */
  shown: [];
}

/** What the client knows of one machine, and the few things that any part of the interface may ask of it. */
export class App extends EventEmitter<AppEvents> {
  /** The screens of the visible panes and popups, by id. */
  readonly screens = new Map<string, Screen>();
  readonly overlays: Overlay[] = [];
  /** The widgets that tiles show in place of a pane's screen, by surface. */
  readonly copyModes = new Map<string, CopyWidget>();
  readonly tiles = new Map<string, TileWidget>();
  readonly host: HostClient;
  readonly terminal: Terminal;
  readonly notices: Notices;
  readonly keys = new KeyRouter(this);
  readonly display: Display;
  /** The sidebar and copy mode are features, which set these when they register. */
  drawSidebar: ((canvas: Canvas, rect: Rect) => void) | undefined;
  enterCopyMode: (surface: string, cause: 'wheel' | 'drag') => Promise<CopyWidget | undefined> = async () => undefined;
  /** Shows the diff between two of a worktree's trees. The review feature sets this when it registers. */
  showDiff: (worktree: string, range: { from: string; to: string; label: string }) => void = () => {};
  /** What features ask of the host on a new connection, before any key goes there. */
  readonly resumptions: ((request: Request) => Promise<unknown>)[] = [];
  /** Takes what the terminal pastes, and returns a promise if it will deliver that itself. A feature supplies it. */
  takePaste: ((text: string) => Promise<void> | undefined) | undefined;
  /** How many keys have been typed for a pane since the connection was lost. */
  droppedKeys = 0;
  private readonly handlers = new Map<ActionName, (input: never) => unknown>();
  private chosen: Target | undefined;
  private watching: boolean;

  constructor(
    readonly tui: Tui,
    readonly machine: KnownMachine,
    public view: View,
  ) {
    super();
    this.setMaxListeners(0);
    this.host = machine.host;
    this.terminal = tui.terminal;
    this.notices = tui.notices;
    this.display = tui.display;
    this.watching = machine.isOnScreen;
  }

  get settings(): ClientSettings {
    return this.tui.settings;
  }

  get keymap(): Keymap {
    return this.tui.keymap;
  }

  /** Tells the project on screen from every other, on any machine. */
  get projectKey(): string {
    return this.machine.keyOf(this.view.project.root);
  }

  /** The sidebar's choice while an action is run from there; otherwise what is on screen, or the focused tile. */
  get target(): Target {
    if (this.chosen) return this.chosen;
    const covering = this.overlays.findLast((overlay) => overlay.worktree)?.worktree;
    const surface = this.view.focused ?? '';
    const focused = this.paneAt(surface);
    const name = covering ?? focused?.worktree ?? this.tiles.get(surface)?.worktree;
    const pane =
      covering && focused?.worktree !== name ? this.view.panes.find((one) => one.worktree === name) : focused;
    return { pane, worktree: this.view.worktrees.find((worktree) => worktree.name === name) };
  }

  /** What takes the keys instead of a pane. */
  get activeWidget(): Widget | undefined {
    return this.overlays.at(-1) ?? this.widgetAt(this.view.focused ?? '');
  }

  get isWatching(): boolean {
    return this.watching;
  }

  paneAt(surface: string): PaneView | undefined {
    const id = paneIdOf(surface);
    return this.view.panes.find((pane) => pane.id === id);
  }

  widgetAt(surface: string): Widget | undefined {
    return this.copyModes.get(surface) ?? this.tiles.get(surface);
  }

  redraw(): void {
    if (this.machine.isOnScreen) this.display.redraw();
  }

  say(text: string, tone: Tone = 'plain'): void {
    this.notices.add({ text, tone });
  }

  /** Shows a failure instead of throwing it. */
  readonly fail = (error: unknown): void => this.say(messageOf(error), 'bad');

  /** Gives an action from the table of commands its handler. Later keys wait for a promise that it returns. */
  handle<Name extends ActionName>(name: Name, handler: ActionHandler<Name>): void {
    this.handlers.set(name, handler);
  }

  /** Throws if the table of commands has an action that no feature handles. */
  checkHandlers(): void {
    const missing = ACTIONS.find(({ name }) => !this.handlers.has(name));
    if (missing) throw new Error(`No feature handles the action "${missing.name}".`);
  }

  /** Runs an action on `target`, which `this.target` also returns until the handler's first `await`. */
  run(name: ActionName, { target = this.target, ...input }: RunOptions = {}): unknown {
    if (this.overlays.at(-1)?.takesAction?.(name)) return undefined;
    const action = actionNamed(name);
    if (!action?.keepsOverlays) for (const overlay of this.overlays.filter(({ keeps }) => !keeps)) this.close(overlay);
    checkTarget(action, target);
    this.chosen = target;
    try {
      return this.handlers.get(name)?.({ ...target, ...input } as never);
    } finally {
      this.chosen = undefined;
    }
  }

  open(overlay: Overlay): void {
    this.overlays.push(overlay);
    this.attentionChanged();
  }

  close(overlay: Overlay): void {
    if (this.overlays.includes(overlay)) this.overlays.splice(this.overlays.indexOf(overlay), 1);
    this.attentionChanged();
  }

  /** Tells the host whether the user can see its panes. */
  attentionChanged(): void {
    const { isOnScreen } = this.machine;
    const watching = isOnScreen && this.tui.windowFocused && !this.overlays.some((overlay) => overlay.opaque);
    if (isOnScreen && watching !== this.watching) this.host.tell('client.watching', { watching });
    this.watching = watching;
    this.redraw();
  }

  /** Copies text to the user's clipboard and canopy's paste buffer. */
  copy(text: string): void {
    this.terminal.copy(text);
    this.tui.copied = { text, from: this.machine };
    if (this.machine.remote) this.tui.foreignCopy = text;
    this.host.tell('buffer.set', { text });
  }

  receive({ view, screens, confirm }: HostEvents['paint'], bytes: Buffer): void {
    updateScreens(this.screens, screens, bytes);
    if (view) this.adopt(view);
    if (this.machine.isOnScreen) this.display.hostPainted(confirm);
    else if (confirm) this.host.tell('client.painted', {});
  }

  private adopt(view: View): void {
    const before = this.view;
    this.view = view;
    const visible = view.tiles.map(({ surface }) => paneIdOf(surface));
    const kept = [...visible, ...this.overlays.map(({ screenId }) => screenId)];
    for (const id of this.screens.keys()) if (!kept.includes(id)) this.screens.delete(id);
    for (const surface of this.copyModes.keys()) if (!this.paneAt(surface)) this.copyModes.delete(surface);
    this.emit('view', before);
    this.redraw();
  }
}
