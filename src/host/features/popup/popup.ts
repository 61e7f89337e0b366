import { randomUUID } from 'node:crypto';
import { type PopupSize, sizedPopupRect } from '../../../layout/amount.ts';
import type { Size } from '../../../layout/rect.ts';
import { popupRect } from '../../../layout/rect.ts';
import { Emulator } from '../../../panes/emulator/emulator.ts';
import { encodeInput } from '../../../panes/encoding/encode-input.ts';
import { Pty, type PtyListeners, type Terminal } from '../../../panes/pty.ts';
import type { HostEvents } from '../../../protocol/view.ts';
import type { InputEvent } from '../../../terminal/input.ts';
import { continuesPrevious, rowText } from '../../../terminal/packed-row.ts';
import type { TerminalCommand } from '../../../worktree/git/runner.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { makeRedraw } from '../../core/handover/screen-record.ts';
import type { Host } from '../../core/host.ts';
import { type PaneProcess, startProcess, writeReply } from '../../core/panes/process.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';

/** A command that prints nothing is shown after this long, so that a quick one does not flash a box. */
const SILENT_MS = 1000;
/** How much is kept of the output that is shown after a command has ended. */
const HISTORY_LINES = 10_000;
/** The reason for a failure may have scrolled out of a small popup. */
const LINES_FOR_ERRORS = 200;

interface PopupOptions {
  title: string;
  /** It is shown at once, in the whole window. */
  fullWindow?: boolean;
  /** The size of the CLI's terminal, which gets the program's bytes as they are. Without it, the TUI draws the popup. */
  relayed?: Size | undefined;
  /** Called for Ctrl+C in the TUI, in place of passing the key on. */
  onInterrupt?: () => void;
  /** Its output is wanted afterwards, and is no reason to show it. */
  shows?: 'ifSlow' | 'never';
  /** It is the user's own, and is shown at once to this client. */
  own?: { viewer?: AttachedClient; size: PopupSize };
}

/** A popup that the last host was running. */
interface HandedOver {
  id: string;
  terminal: Terminal;
}

/**
 * A program in a pty, shown to the client that asked for it. An editor, or a popup of the user's own, is also shown to
 * the clients that come later.
 */
export class Popup {
  readonly id: string;
  readonly emulator: Emulator;
  readonly pty: PaneProcess;
  /** Resolves to the program's exit code. */
  readonly exited: Promise<number>;
  readonly appeared: Promise<void>;
  readonly closed: Promise<void>;
  isClosed = false;
  hasEnded = false;
  /** The clients that show it, and the size that each has room for. */
  private readonly viewers = new Map<Client, Size | undefined>();
  private owner: Client | undefined;
  private shown = false;
  private onAppear = () => {};
  private onClose = () => {};
  /** Set while it waits for a key after its program has ended. */
  private onKey: (() => void) | undefined;
  private readonly showLater = setTimeout(() => this.show(), SILENT_MS);

  constructor(
    context: Context | { host: Host; client?: undefined; attached?: undefined },
    command: TerminalCommand | HandedOver,
    private readonly options: PopupOptions,
  ) {
    const { host } = context;
    const { relayed, fullWindow = false, shows, own } = options;
    const client = own?.viewer?.client ?? context.client;
    const viewer = relayed ? undefined : (own?.viewer ?? context.attached);
    // A popup that is handed over gets its size with its screen.
    const { cols, rows } = relayed ?? (viewer ? sizeInTui(viewer, options) : { cols: 80, rows: 24 });
    this.id = 'id' in command ? command.id : `popup-${randomUUID()}`;
    this.owner = client;
    const historyLines = shows ? HISTORY_LINES : LINES_FOR_ERRORS;
    this.emulator = new Emulator({ cols, rows, historyLines, terminalColours: () => host.colours });
    this.appeared = new Promise((resolve) => {
      this.onAppear = resolve;
    });
    this.closed = new Promise((resolve) => {
      this.onClose = resolve;
    });
    let onExit = (_code: number) => {};
    this.exited = new Promise((resolve) => {
      onExit = resolve;
    });
    void this.exited.then(() => {
      this.hasEnded = true;
    });
    const listeners: PtyListeners = {
      onOutput: (data) => {
        if (this.isClosed) return;
        if (!shows) this.show();
        if (relayed) client?.send('commandOutput', { to: 'terminal' }, data);
        else this.emulator.write(data);
      },
      onExit,
    };
    this.pty =
      'terminal' in command
        ? this.adopt(host, command.terminal, listeners)
        : startProcess({
            file: '/bin/sh',
            // The client's GPG_TTY names another terminal, where nobody would see the passphrase prompt.
            args: ['-c', 'GPG_TTY=$(command -p tty); export GPG_TTY; exec "$@"', 'sh', command.file, ...command.args],
            cwd: command.cwd,
            env: relayed ? command.env : { ...command.env, TERM: 'xterm-256color', COLORTERM: 'truecolor' },
            cols,
            rows,
            ...listeners,
          });
    this.emulator
      .on('change', () => {
        for (const viewer of this.viewers.keys()) viewer.attached?.painter.screenChanged(this);
      })
      .on('reply', (data) => writeReply(this.pty, data))
      .on('copy', (text, selections) => text && this.typist?.send('copy', { text, selections }))
      .on('bell', () => this.send('bell', {}));
    host.emit('popupStarted', this);
    if (fullWindow || own) this.show();
  }

  /** The viewer that came or typed last. The others may be on other people's machines. */
  get typist(): Client | undefined {
    return [...this.viewers.keys()].at(-1);
  }

  /** Whether it holds work of the user's that cannot be handed over, as an editor or a hook's prompt does. */
  get preventsRestart(): boolean {
    const isLeftWaiting = this.options.fullWindow && (this.owner?.gone.aborted ?? true);
    return !this.options.own && !this.options.shows && !isLeftWaiting;
  }

  /** Whether the client may type into it. Keys can still be on their way from one that has just stopped showing it. */
  admits(client: Client): boolean {
    const { own, fullWindow } = this.options;
    return this.isOwnedBy(client) || (Boolean(own ?? fullWindow) && client.attached !== undefined);
  }

  isOwnedBy(client: Client): boolean {
    return client === this.owner;
  }

  input(event: InputEvent, from: Client): void {
    if (!this.viewers.has(from)) return;
    if (this.onKey) return event.type === 'key' ? this.onKey() : undefined;
    const { onInterrupt } = this.options;
    const bytes = encodeInput(event, this.emulator.modes);
    if (onInterrupt && event.type === 'key' && bytes.toString() === '\x03') return onInterrupt();
    const size = this.viewers.get(from);
    if (size) this.resize(size, from);
    from.attached?.painter.expectEcho(this);
    this.pty.write(bytes);
    this.pty.expectEcho();
  }

  /** As with a pane, the client that used it last sets its size. */
  resize(size: Size, from: Client): void {
    const { cols, rows } = size;
    if (this.viewers.delete(from)) this.viewers.set(from, size);
    if (this.isClosed || (cols === this.emulator.cols && rows === this.emulator.rows)) return;
    this.emulator.resize(cols, rows);
    this.pty.resize(cols, rows);
  }

  /** Its text, with the lines that wrapped whole again. */
  lines(): string[] {
    const rows = [...this.emulator.history(), ...this.emulator.screen().rows];
    const text = rows.map((row) => `${continuesPrevious(row) ? '' : '\n'}${rowText(row)}`).join('');
    const lines = text.split('\n').map((line) => line.trimEnd());
    return lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1);
  }

  lastLines(count: number): string[] {
    return this.lines().filter(Boolean).slice(-count);
  }

  /** Writes a note under what the program left, and resolves at the next key or when the popup is closed. */
  async linger(note: string): Promise<void> {
    if (this.isClosed) return;
    this.emulator.write(`\r\n\x1b[0;2m${note}\x1b[0m`);
    const pressed = new Promise<void>((resolve) => {
      this.onKey = resolve;
    });
    await Promise.race([pressed, this.closed]);
  }

  send<E extends keyof HostEvents>(event: E, data: HostEvents[E]): void {
    for (const viewer of this.viewers.keys()) viewer.send(event, data);
  }

  /** Gives it back to the client that had asked for it, which has come on a new connection. */
  giveTo(client: Client): void {
    this.owner = client;
    this.showTo(client);
  }

  showTo(client: Client): void {
    for (const viewer of this.viewers.keys()) if (viewer.gone.aborted) this.hideFrom(viewer);
    if (this.isClosed || this.viewers.has(client)) return;
    this.viewers.set(client, undefined);
    const { title, fullWindow = false, own } = this.options;
    client.send('popupOpened', { id: this.id, title, fullWindow, ownSize: own?.size });
    client.popups.add(this);
    client.attached?.painter.addPopup(this);
  }

  hideFrom(client: Client): void {
    if (!this.viewers.delete(client)) return;
    client.popups.delete(this);
    client.attached?.painter.removePopup(this);
    client.send('popupClosed', { id: this.id });
  }

  /** Takes the popup off its clients' screens, and hangs up on the program if it still runs. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    clearTimeout(this.showLater);
    this.pty.hangUp();
    for (const viewer of this.viewers.keys()) this.hideFrom(viewer);
    this.emulator.dispose();
    this.onClose();
  }

  private adopt({ carrier, ready }: Host, terminal: Terminal, listeners: PtyListeners): PaneProcess {
    const screen = carrier.restoreScreen(this.id, this.emulator);
    const pty = Pty.adopt(terminal, listeners);
    void ready.then(() => {
      pty.read({ backlog: true });
      pty.follow();
      if (screen !== 'whole') makeRedraw(pty, this.emulator);
    });
    return pty;
  }

  private show(): void {
    if (this.shown || this.options.shows === 'never') return;
    this.shown = true;
    if (this.owner) this.showTo(this.owner);
    this.onAppear();
  }
}

function sizeInTui({ layout: { area }, size }: AttachedClient, { fullWindow = false, own }: PopupOptions): Size {
  const body = { ...area, x: 0, cols: Math.max(area.x + area.cols, size.cols) };
  return own ? sizedPopupRect(body, own.size) : popupRect(body, fullWindow);
}
