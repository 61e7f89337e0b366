import { randomUUID } from 'node:crypto';
import type { Size } from '../../../layout/rect.ts';
import { popupRect } from '../../../layout/rect.ts';
import { Emulator } from '../../../panes/emulator/emulator.ts';
import { encodeInput } from '../../../panes/encoding/encode-input.ts';
import type { InputEvent } from '../../../terminal/input.ts';
import { continuesPrevious, rowText } from '../../../terminal/packed-row.ts';
import type { TerminalCommand } from '../../../worktree/git/runner.ts';
import { type PaneProcess, startProcess, writeReply } from '../../core/panes/process.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';

/** A command that prints nothing is shown after this long, so that a quick one does not flash a box. */
const SILENT_MS = 1000;

interface PopupOptions {
  title: string;
  /** It is shown at once, in the whole window. */
  fullWindow?: boolean;
  /** The size of the CLI's terminal, which gets the program's bytes as they are. Without it, the TUI draws the popup. */
  relayed?: Size | undefined;
  /** Called for Ctrl+C in the TUI, in place of passing the key on. */
  onInterrupt?: () => void;
}

/** A program in a pty, shown to the one client that asked for it. */
export class Popup {
  readonly id = `popup-${randomUUID()}`;
  readonly client: Client;
  readonly emulator: Emulator;
  readonly pty: PaneProcess;
  /** Resolves to the program's exit code. */
  readonly exited: Promise<number>;
  private shown = false;
  private closed = false;
  private readonly showLater = setTimeout(() => this.show(), SILENT_MS);

  constructor(
    context: Context,
    command: TerminalCommand,
    private readonly options: PopupOptions,
  ) {
    const { host, client } = context;
    const { relayed, fullWindow = false } = options;
    const { cols, rows } = relayed ?? sizeInTui(context, fullWindow);
    this.client = client;
    this.emulator = new Emulator({ cols, rows, terminalColours: () => host.colours });
    let onExit = (_code: number) => {};
    this.exited = new Promise((resolve) => {
      onExit = resolve;
    });
    this.pty = startProcess({
      file: '/bin/sh',
      // The client's GPG_TTY names another terminal, where nobody would see the passphrase prompt.
      args: ['-c', 'GPG_TTY=$(command -p tty); export GPG_TTY; exec "$@"', 'sh', command.file, ...command.args],
      cwd: command.cwd,
      env: relayed ? command.env : { ...command.env, TERM: 'xterm-256color', COLORTERM: 'truecolor' },
      cols,
      rows,
      onOutput: (data) => {
        this.show();
        if (relayed) client.send('commandOutput', { to: 'terminal' }, data);
        else this.emulator.write(data);
      },
      onExit,
    });
    this.emulator
      .on('change', () => client.attached?.painter.screenChanged(this))
      .on('reply', (data) => writeReply(this.pty, data))
      .on('copy', (text, selections) => text && client.send('copy', { text, selections }))
      .on('bell', () => client.send('bell', {}));
    host.emit('popupStarted', this);
    if (fullWindow) this.show();
  }

  input(event: InputEvent): void {
    const { onInterrupt } = this.options;
    const bytes = encodeInput(event, this.emulator.modes);
    if (onInterrupt && event.type === 'key' && bytes.toString() === '\x03') return onInterrupt();
    this.client.attached?.painter.expectEcho(this);
    this.pty.write(bytes);
    this.pty.expectEcho();
  }

  resize({ cols, rows }: Size): void {
    if (this.closed || (cols === this.emulator.cols && rows === this.emulator.rows)) return;
    this.emulator.resize(cols, rows);
    this.pty.resize(cols, rows);
  }

  /** The last lines of text on its screen, with those that wrapped whole again. */
  lastLines(count: number): string[] {
    const rows = this.emulator.screen().rows.map((row) => `${continuesPrevious(row) ? '' : '\n'}${rowText(row)}`);
    const lines = rows.join('').split('\n');
    return lines.flatMap((line) => line.trimEnd() || []).slice(-count);
  }

  /** Takes the popup off the client's screen, and hangs up on the program if it still runs. */
  close(): void {
    this.closed = true;
    clearTimeout(this.showLater);
    this.pty.hangUp();
    this.client.attached?.painter.removePopup(this);
    if (this.shown) this.client.send('popupClosed', { id: this.id });
    this.emulator.dispose();
  }

  private show(): void {
    if (this.shown) return;
    this.shown = true;
    const { title, fullWindow = false } = this.options;
    this.client.send('popupOpened', { id: this.id, title, fullWindow });
    this.client.attached?.painter.addPopup(this);
  }
}

function sizeInTui({ attached }: Context, fullWindow: boolean): Size {
  const { area } = attached.layout;
  return popupRect({ ...area, x: 0, cols: Math.max(area.x + area.cols, attached.size.cols) }, fullWindow);
}
