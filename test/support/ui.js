import pty from 'node-pty';
import { eventually } from './eventually.js';
import { linesOf, newTerminal, tilesOf } from './screen.js';

export const KEYS = {
  prefix: '\x02',
  enter: '\r',
  escape: '\x1b[27u',
  tab: '\t',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
};

const [FRAME_START, FRAME_END] = ['\x1b[?2026h', '\x1b[?2026l'];

const matches = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));

/** A program in a pty, and the screen that a user would see. */
export class Ui {
  /** Everything that the program has written. */
  output = '';
  title = '';
  clipboard;
  exit;

  constructor(file, args, { cwd, env, cols = 120, rows = 36, background = '1111/1111/1111' }) {
    this.terminal = newTerminal(cols, rows);
    this.process = pty.spawn(file, args, { cwd, env, cols, rows, name: env.TERM });
    // As in a real terminal, a frame shows only once it is whole, however many reads it takes.
    let unshown = '';
    this.process.onData((data) => {
      this.output += data;
      unshown += data;
      const begun = unshown.lastIndexOf(FRAME_START);
      const whole = begun > unshown.lastIndexOf(FRAME_END) ? begun : unshown.length;
      this.terminal.write(unshown.slice(0, whole));
      unshown = unshown.slice(whole);
    });
    this.exited = new Promise((resolve) => {
      this.process.onExit((exit) => {
        this.exit = exit;
        this.terminal.write(unshown, () => resolve(exit));
      });
    });
    this.terminal.onData((reply) => this.type(reply));
    this.terminal.onTitleChange((title) => {
      this.title = title;
    });
    const { parser } = this.terminal;
    for (const [code, colour] of [
      [10, 'dddd/dddd/dddd'],
      [11, background],
    ]) {
      parser.registerOscHandler(code, (data) => {
        if (data === '?') this.type(`\x1b]${code};rgb:${colour}\x1b\\`);
        return true;
      });
    }
    parser.registerOscHandler(52, (data) => {
      this.clipboard = Buffer.from(data.split(';')[1], 'base64').toString();
      return true;
    });
  }

  get lines() {
    return linesOf(this.terminal);
  }

  get text() {
    return this.lines.join('\n');
  }

  get statusLine() {
    return this.lines.at(-1);
  }

  get tiles() {
    return tilesOf(this.terminal);
  }

  /** What is left of the tiles. */
  get sidebar() {
    const cols = Math.min(...this.tiles.map(({ inside }) => inside.x - 1), 34);
    return linesOf(this.terminal, { cols, rows: this.terminal.rows - 1 }).join('\n');
  }

  get focused() {
    return this.tiles.find((tile) => tile.focused);
  }

  tile(name) {
    return this.tiles.find((tile) => tile.name === name);
  }

  type(text) {
    if (!this.exit) this.process.write(text);
  }

  prefix(keys) {
    this.type(KEYS.prefix + keys);
  }

  paste(text) {
    this.type(`\x1b[200~${text}\x1b[201~`);
  }

  /** An SGR report, in cells from 0. Buttons: 0 left, 32 a drag with it, 64 and 65 the wheel. */
  mouse(button, { x, y }, released = false) {
    this.type(`\x1b[<${button};${x + 1};${y + 1}${released ? 'm' : 'M'}`);
  }

  click(point) {
    this.mouse(0, point);
    this.mouse(0, point, true);
  }

  drag(from, to) {
    this.mouse(0, from);
    this.mouse(32, to);
    this.mouse(0, to, true);
  }

  /** Where some text first is on screen. */
  locate(text) {
    const y = this.lines.findIndex((line) => line.includes(text));
    if (y < 0) throw new Error(`"${text}" is not on screen:\n${this.text}`);
    return { x: this.lines[y].indexOf(text), y };
  }

  resize(cols, rows) {
    this.terminal.resize(cols, rows);
    this.process.resize(cols, rows);
  }

  until(check, what = check, patienceMs = undefined) {
    return eventually(check, () => `never saw ${what} on this screen:\n${this.text}`, patienceMs);
  }

  shows(wanted) {
    return this.until(() => matches(this.text, wanted), wanted);
  }

  hides(unwanted) {
    return this.until(() => !matches(this.text, unwanted), `the last of ${unwanted}`);
  }

  tileShows(name, wanted) {
    return this.until(() => matches(this.tile(name).text, wanted), `${wanted} in ${name}`);
  }

  everyPaneShows(wanted) {
    return this.until(
      () => this.tiles.length > 0 && this.tiles.every(({ text }) => matches(text, wanted)),
      `${wanted} in every pane`,
    );
  }

  hasFocusOn(name) {
    return this.until(() => this.focused.name === name, `the focus on ${name}`);
  }

  async kill(signal = 'SIGKILL') {
    if (!this.exit) this.process.kill(signal);
    await this.exited;
  }
}
