import { StringDecoder } from 'node:string_decoder';
import { setTimeout as delay } from 'node:timers/promises';
import { Line } from '../../../detect/screen/line.ts';
import { SECRET } from '../../../detect/screen/wording.ts';
import { relearnEnvFiles } from '../../../panes/env-files.ts';
import { StreamMask } from '../../../panes/masking.ts';
import { UserError } from '../../../store/errors.ts';
import type { Screen } from '../../../terminal/screen.ts';
import { rowAnsi } from '../../../terminal/sgr.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import type { Pane } from '../../core/panes/pane.ts';

const MAX_UNREAD_LENGTH = 16 << 20;
/** Each read looks at the `.env` files, so events are gathered for this long first. */
const GATHER_MS = 200;

interface CastEvent {
  seconds: number;
  code: string;
  data: string;
  mask: StreamMask | undefined;
}

const lineOf = ({ seconds, code, data, mask }: CastEvent) =>
  `${JSON.stringify([seconds, code, mask?.mask(data) ?? data])}\n`;

/** Returns the output that draws this screen on a blank terminal. */
function redraw({ rows, cursor, title, alternate }: Screen): string {
  const cells = rows.map((row, y) => `\x1b[${y + 1}H${rowAnsi(row)}`).join('');
  const caret = `\x1b[${cursor.y + 1};${cursor.x + 1}H\x1b[?25${cursor.visible ? 'h' : 'l'}`;
  return `${alternate ? '\x1b[?1049h' : ''}\x1b]2;${visibleText(title)}\x07${cells}${caret}`;
}

const asksForSecret = ({ rows, cursor }: Screen) => {
  const row = rows[cursor.y];
  return row !== undefined && SECRET.test(Line.of(row).text);
};

/** Records all that a pane's detector is fed as lines of asciicast v2, beginning with the screen as it stands. */
export class Recorder {
  private readonly startedAt = performance.now();
  private readonly decoder = new StringDecoder();
  private readonly outputMask = new StreamMask();
  private readonly inputMask = new StreamMask();
  private header: string;
  /** These are masked when they are read, since a key in them may only just have been put in a `.env` file. */
  private unread: CastEvent[] = [];
  private unreadLength = 0;
  private ended = false;
  private overflowed = false;
  private wakeReader = () => {};

  constructor(
    private readonly pane: Pane,
    until: AbortSignal,
  ) {
    const { cols: width, rows: height } = pane.emulator;
    const timestamp = Math.floor(Date.now() / 1000);
    this.header = `${JSON.stringify({ version: 2, width, height, timestamp, agent: pane.agent?.name })}\n`;
    this.add('o', redraw(pane.emulator.screen()), this.outputMask);
    pane.on('output', this.output).on('input', this.input).on('resize', this.resize);
    pane.on('evidence', this.endWithProcess).on('closed', this.end);
    pane.monitor?.cpuListeners.add(this.cpu);
    until.addEventListener('abort', this.end);
  }

  async read(): Promise<string | null> {
    if (this.unread.length === 0 && !this.ended) {
      await new Promise<void>((resolve) => {
        this.wakeReader = resolve;
      });
    }
    if (!this.ended) await delay(GATHER_MS);
    const { header, unread } = this;
    this.header = '';
    this.unread = [];
    this.unreadLength = 0;
    // This waits as long as it takes, because a recording cannot be masked afterwards and holds up nothing else.
    await relearnEnvFiles();
    if (unread.length > 0) return header + unread.map(lineOf).join('');
    if (!this.overflowed) return null;
    throw new UserError('The recording was cut short: the pane printed faster than the file could be written.');
  }

  private add(code: string, data: string, mask?: StreamMask): void {
    const seconds = Math.round(performance.now() - this.startedAt) / 1000;
    this.unread.push({ seconds, code, data, mask });
    this.unreadLength += JSON.stringify([seconds, code, data]).length;
    this.overflowed = this.unreadLength > MAX_UNREAD_LENGTH;
    if (this.overflowed) this.end();
    this.wakeReader();
  }

  private readonly output = (bytes: Buffer) => this.add('o', this.decoder.write(bytes), this.outputMask);

  private readonly cpu = (cpuMs: number) => this.add('c', String(Math.round(cpuMs)));

  private readonly resize = () => this.add('r', `${this.pane.emulator.cols}x${this.pane.emulator.rows}`);

  private readonly input = (keys: string) => {
    if (asksForSecret(this.pane.emulator.screen())) this.add('i', keys.replace(/[^\r\n]/g, '*'));
    else this.add('i', keys, this.inputMask);
  };

  private readonly endWithProcess = () => this.pane.pty || this.end();

  /** What has been recorded can still be read. */
  readonly end = () => {
    this.ended = true;
    this.pane.monitor?.cpuListeners.delete(this.cpu);
    this.pane.off('output', this.output).off('input', this.input).off('resize', this.resize);
    this.pane.off('evidence', this.endWithProcess).off('closed', this.end);
    this.wakeReader();
  };
}
