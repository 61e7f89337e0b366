import { NEVER } from '../moment.ts';
import { isLabelledEdge } from '../screen/line.ts';
import type { Reading } from '../screen/reading.ts';
import { INTERRUPT_HINT, LOADING } from '../screen/wording.ts';

/** A redraw this soon after a key, a focus change or a resize is the answer to it. */
const ECHO_MS = 500;
const RESIZE_ECHO_MS = 1000;
/** A pause longer than this ends a run of changes. It is over a second, so that a ticking counter keeps a run going. */
const RUN_GAP_MS = 1250;
/** A logo or a frame: nothing but Braille, blocks and lines, and more of them than a spinner has. */
const ARTWORK = /^[\s─-▟⠀-⣿]*$/;
const LOGO = /^[\s▀-▟]{6,}/;
const SHIMMER_MS = 1500;
const MAX_SPINNER_LENGTH = 3;
const TIME_OF_DAY = /\b\d\d?:\d\d(:\d\d)?\b/g;

function meaning(text: string): string {
  const trimmed = text.replace(LOGO, '').trim();
  if (ARTWORK.test(trimmed) && (trimmed.length > MAX_SPINNER_LENGTH || /[─-╿]/.test(trimmed))) return '';
  return trimmed.includes(':') ? trimmed.replace(TIME_OF_DAY, '') : trimmed;
}

const withoutDigits = (text: string) => text.replace(/\d+/g, '');
const lettersOf = (text: string) => text.replace(/\P{L}/gu, '');

type Frame = Pick<Reading, 'lines' | 'prompt'> & { title: string };

/** Changes on the screen that are the program's own doing. Text that only shifts, and the input box, do not count. */
export class Motion {
  /** When new text last appeared on the screen. */
  textAt = NEVER;
  /** When new words last appeared, which a spinner or a counter does not bring. */
  wordsAt = NEVER;
  titleAt = NEVER;
  /** When a line last changed in nothing but a number. */
  counterAt = NEVER;
  /** When a line that offers to interrupt last changed, if only in colour. Such a line in quoted text never changes. */
  liveHintAt = NEVER;
  /** When an interrupt hint last changed, or colours last ran over text that had just appeared. */
  shimmerAt = NEVER;
  /** When a line that speaks of loading last changed. */
  loadingAt = NEVER;
  /** The latest unbroken series of changes that nobody provoked. */
  run = { from: NEVER, to: NEVER, changes: 0 };
  private previous: Frame = { lines: [], title: '', prompt: undefined };

  observe(frame: Frame, now: number, user: { touchedAt: number; resizedAt: number; enterAt: number }): void {
    const { lines, prompt } = frame;
    const before = this.previous;
    this.previous = frame;
    const echo =
      now - user.resizedAt < RESIZE_ECHO_MS || (now - user.touchedAt < ECHO_MS && user.touchedAt > user.enterAt);
    const changed: string[] = [];
    const replaced: string[] = [];
    for (const [y, line] of lines.entries()) {
      const old = before.lines[y];
      if (line === old || (prompt && y >= prompt.top && y <= prompt.bottom && !isLabelledEdge(line.text))) continue;
      if (!echo && INTERRUPT_HINT.test(line.text) && INTERRUPT_HINT.test(old?.text ?? ''))
        this.liveHintAt = this.shimmerAt = now;
      if (LOADING.test(line.text)) this.loadingAt = now;
      if (line.text === old?.text && meaning(line.text) && now - this.textAt < SHIMMER_MS) this.shimmerAt = now;
      changed.push(meaning(line.text));
      replaced.push(meaning(old?.text ?? ''));
    }
    const gone = new Set(replaced);
    const fresh = changed.filter((text) => text && !gone.has(text));
    if (frame.title !== before.title) this.titleAt = now;
    if (fresh.length === 0) return;
    this.textAt = now;
    const goneWords = new Set(replaced.map(lettersOf));
    if (fresh.some((text) => !goneWords.has(lettersOf(text)))) this.wordsAt = now;

    if (fresh.length === 1 && replaced.map(withoutDigits).includes(withoutDigits(fresh[0] ?? ''))) this.counterAt = now;

    if (echo) return;
    const { from, to, changes } = this.run;
    this.run = now - to > RUN_GAP_MS ? { from: now, to: now, changes: 1 } : { from, to: now, changes: changes + 1 };
  }

  /** Whether the current run has lasted this long, and is more than a redraw in a few steps. */
  sustained(ms: number): boolean {
    return this.run.changes >= 4 && this.run.to - this.run.from >= ms;
  }

  endRun(): void {
    this.run = { from: NEVER, to: NEVER, changes: 0 };
  }
}
