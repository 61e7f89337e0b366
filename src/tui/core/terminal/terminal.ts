import { EventEmitter, once } from 'node:events';
import { ReadStream } from 'node:tty';
import type { Size } from '../../../layout/rect.ts';
import { readingDirectly, writeDirectly } from '../../../runtime/direct-io.ts';
import type { Selections } from '../../../terminal/screen.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import type { Grid } from '../compositor/grid.ts';
import { Writer } from '../compositor/writer.ts';
import { type DecodedInput, InputDecoder, type TerminalReply } from '../input/decoder.ts';
import { type Abilities, ASK_COLOURS } from './abilities.ts';
import { PACE_REPLY, Pacer } from './pacer.ts';

/** Each mode that canopy sets, and what undoes it. */
const MODES = [
  ['\x1b[22;0t', '\x1b[23;0t'], // the window's title
  ['\x1b[?1049h', '\x1b[?1049l'], // alternate screen
  ['\x1b[?7l', '\x1b[?7h'], // autowrap
  ['\x1b[?2004h', '\x1b[?2004l'], // bracketed paste
  ['\x1b[?1004h', '\x1b[?1004l'], // focus events
  ['\x1b[?2031h', '\x1b[?2031l'], // reports of a change between light and dark
  ['\x1b[>4;2m', '\x1b[>4;0m'], // modifyOtherKeys
  ['\x1b[>5u', '\x1b[<u'], // kitty keys
  ['\x1b[?25l', '\x1b[?2026l\x1b[0m\x1b[0 q\x1b[?25h'], // whatever the writer does
] as const;
const MOUSE = {
  off: '\x1b[?1003l\x1b[?1002l\x1b[?1006l',
  drag: '\x1b[?1003l\x1b[?1002h\x1b[?1006h',
  any: '\x1b[?1003h\x1b[?1006h',
};
const MAX_SIDE = 2000;
/** Replies that came after canopy had left would be typed into the user's shell. */
const LAST_REPLIES_MS = 500;

export type UserInput = Exclude<DecodedInput, TerminalReply>;

interface TerminalEvents {
  /** The events that came in one read. */
  input: [events: UserInput[]];
  /** The terminal has reported new colours. */
  abilities: [];
  caughtUp: [];
}

/** By default tmux ignores OSC 52 from its panes, but passes its own buffers on. */
async function copyThroughTmux(text: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const tmux = spawn('tmux', ['load-buffer', '-w', '-'], { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
  tmux.stdin.on('error', () => {}).end(text);
}

/** The user's terminal. Nothing else reads from it or writes to it. */
export class Terminal extends EventEmitter<TerminalEvents> {
  readonly keyboard = readingDirectly((options) => new ReadStream(0, options));
  private readonly writer: Writer;
  private readonly pacer = new Pacer(() => this.emit('caughtUp'));
  private readonly decoder = new InputDecoder((event) => this.receive(event));
  private decoded: UserInput[] = [];
  private patience: NodeJS.Timeout | undefined;
  private entered = false;
  private mouse: keyof typeof MOUSE = 'off';
  private title = '';

  constructor(readonly abilities: Abilities) {
    super();
    this.writer = new Writer(abilities);
    // Until `enter`, what is typed ahead waits in the terminal.
    this.keyboard.pause().on('data', (bytes: Buffer) => this.decode(bytes));
  }

  get size(): Size {
    const { columns, rows } = process.stdout;
    return { cols: Math.min(columns || 80, MAX_SIDE), rows: Math.min(rows || 24, MAX_SIDE) };
  }

  /** Whether a frame drawn now would only queue up behind others, or has nowhere to go. */
  get busy(): boolean {
    return !this.entered || this.pacer.behind;
  }

  enter(): void {
    this.keyboard.setRawMode(true).resume();
    this.entered = true;
    this.write(MODES.map(([set]) => set).join('') + this.abilities.questions + this.pacer.ask());
    this.writer.forget();
  }

  /** Puts every mode back. Safe to call twice, and on a terminal that has hung up. */
  restore(): void {
    if (!this.entered) return;
    this.setMouse('off');
    this.write(
      MODES.map(([, undo]) => undo)
        .reverse()
        .join(''),
    );
    this.entered = false;
    this.title = '';
    this.keyboard.pause().setRawMode(false);
  }

  async leave(): Promise<void> {
    const signal = AbortSignal.timeout(LAST_REPLIES_MS);
    while (this.entered && this.pacer.awaitsAnswer && !signal.aborted)
      await once(this, 'caughtUp', { signal }).catch(() => {});
    this.restore();
  }

  show(grid: Grid): void {
    const frame = this.writer.frame(grid);
    if (frame) this.write(this.pacer.stamp(frame));
  }

  repaint(): void {
    this.writer.forget();
  }

  setMouse(mode: keyof typeof MOUSE): void {
    if (mode !== this.mouse) this.write(MOUSE[mode]);
    this.mouse = mode;
  }

  setTitle(title: string): void {
    if (title === this.title) return;
    this.title = title;
    const text = visibleText(title);
    this.write(`\x1b]2;${this.abilities.utf8 ? text : text.replace(/[^ -~]/gu, '-')}\x1b\\`);
  }

  copy(text: string, selections: Selections = 'c'): void {
    this.write(`\x1b]52;${selections};${Buffer.from(text).toString('base64')}\x07`);
    // tmux would put it on the clipboard.
    if (process.env.TMUX && selections !== 'p') void copyThroughTmux(text);
  }

  /** For sequences that change nothing on screen, such as a bell. */
  write(output: string): void {
    if (this.entered) writeDirectly(process.stdout, Buffer.from(output));
  }

  private decode(bytes: Buffer): void {
    clearTimeout(this.patience);
    this.decoder.push(bytes);
    this.passOn();
  }

  private passOn(): void {
    const events = this.decoded;
    this.decoded = [];
    if (events.length > 0) this.emit('input', events);
    this.waitForRest();
  }

  private waitForRest(): void {
    const { patienceMs } = this.decoder;
    if (patienceMs === undefined) return;
    const timer = setTimeout(() => {
      // If this process was held up, the rest may be there already: let it be read first.
      setImmediate(() => {
        if (this.patience !== timer || this.decoder.patienceMs === undefined) return;
        this.decoder.flush();
        this.passOn();
      });
    }, patienceMs);
    this.patience = timer;
  }

  private receive(event: DecodedInput): void {
    if (event.type !== 'reply') return void this.decoded.push(event);
    if (event.sequence === PACE_REPLY) return this.pacer.answered();
    const outcome = this.abilities.learn(event.sequence);
    if (outcome === 'redraw') this.emit('abilities');
    if (outcome === 'ask again') this.write(ASK_COLOURS);
  }
}
