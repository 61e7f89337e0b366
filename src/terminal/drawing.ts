// Lets a program on another machine draw on this terminal, and no more. It cannot set the clipboard or the title, send
// files or pictures, move the window, or make the terminal answer.
import { StringDecoder } from 'node:string_decoder';
import { visibleText } from './visible-text.ts';

/** A control sequence, a string such as OSC up to its end, any other escape, or one control character. */
const CONTROL = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|\p{Cc}/gu;
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b]*\x1b?|[ -/]*)$/;
const MAX_UNFINISHED_LENGTH = 4096;

/** What a log may hold: line ends, colours, and a progress line that is written over. */
const IN_A_LOG = /^(?:[\t\n\r]|\x1b\[[\d;:]{0,100}m|\x1b\[[012]?K)$/;
/** What a prompt or an editor needs besides. `3J` is left out, since it erases the scrollback. */
const ON_A_SCREEN = /^(?:[\x07\b\x0e\x0f]|\x1b[78DEM]|\x1b[()][0B]|\x1b\[(?:[\d;]{0,20}[@A-HLMPSTXZ`bdfrsu]|[012]?J))$/;
/** The modes that may be set, each with its usual value: cursor keys, wrapping, the cursor, the other screen, pasting. */
const MODES: Record<string, string> = { 1: 'l', 7: 'h', 25: 'h', 47: 'l', 1047: 'l', 1049: 'l', 2004: 'l' };
const STYLE_OR_LINK = /\x1b\[[\d;:]*m|\x1b\]8;;\P{Cc}*\x1b\\|(\p{Cc})/gu;

/** Spells out the control characters in one line, but for its colours and links. */
export const onlyStyles = (line: string): string =>
  line.replace(STYLE_OR_LINK, (sequence, control) => (control ? visibleText(control) : sequence));

export class DrawingFilter {
  private readonly decoder = new StringDecoder();
  private readonly changedModes = new Set<string>();
  private unfinished = '';
  private styled = false;
  private drew = false;

  constructor(private readonly kind: 'log' | 'screen') {}

  /** Returns what may be shown of these bytes. A sequence that they end in the middle of waits for the next. */
  push(bytes: Buffer): string {
    const text = this.unfinished + this.decoder.write(bytes);
    this.unfinished = UNFINISHED.exec(text.slice(-MAX_UNFINISHED_LENGTH))?.[0] ?? '';
    return text.slice(0, text.length - this.unfinished.length).replace(CONTROL, (control) => this.allowed(control));
  }

  /** Returns what puts the terminal back, if the program has left it changed. */
  end(): string {
    const modes = [...this.changedModes].map((mode) => `\x1b[?${mode}${MODES[mode]}`).join('');
    return modes + (this.drew ? '\x1b7\x1b[r\x1b8\x1b(B\x0f' : '') + (this.styled ? '\x1b[0m' : '');
  }

  private allowed(control: string): string {
    if (IN_A_LOG.test(control)) {
      if (control.endsWith('m')) this.styled = !/^\x1b\[0?m$/.test(control);
      return control;
    }
    if (this.kind === 'log') return '';
    if (ON_A_SCREEN.test(control)) {
      this.drew = true;
      return control;
    }
    const [, modes = '', value] = /^\x1b\[\?([\d;]+)([hl])$/.exec(control) ?? [];
    const set = (mode: string) => {
      if (!Object.hasOwn(MODES, mode)) return '';
      if (value === MODES[mode]) this.changedModes.delete(mode);
      else this.changedModes.add(mode);
      return `\x1b[?${mode}${value}`;
    };
    return modes.split(';').map(set).join('');
  }
}
