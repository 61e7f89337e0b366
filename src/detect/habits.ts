import { NEVER } from './moment.ts';
import { mayPrompt } from './screen/field.ts';
import type { Line } from './screen/line.ts';
import { type Memory, NO_MEMORY } from './screen/memory.ts';
import type { Reading } from './screen/reading.ts';
import type { Signals } from './signals/signals.ts';

/** Learns how a program takes its input, from what it does with the keys that the user presses. */
export class Habits {
  hasPrompt = false;
  hasFrame = false;
  /** Whether what is being typed began at the prompt, or at a screen that was at rest and asked nothing. */
  typingAtPrompt = false;
  private hasCaret = false;
  private lastDraft = '';
  private sent = '';
  private emptiedAt: number;
  private signs: Pick<Memory, 'learntSign' | 'boxSign'> = NO_MEMORY;
  private linesWithBox: readonly Line[] | undefined;

  constructor(
    private readonly signals: Signals,
    now: number,
  ) {
    this.emptiedAt = now;
  }

  /** What the next screen is to be read with. `before` is the reading of the last one. */
  memory(before: Reading, inTurn: boolean): Memory {
    const { keys, pasteMode } = this.signals;
    return {
      learntSign: this.signs.learntSign,
      boxSign: this.signs.boxSign,
      typed: this.typingAtPrompt ? keys.typed : '',
      lastDraft: this.lastDraft,
      edited: !before.dialog && keys.keyAt >= this.emptiedAt && (this.typingAtPrompt || Boolean(before.prompt)),
      sent: this.sent,
      beforeBoxLeft: inTurn ? this.linesWithBox : undefined,
      caretExpected: this.hasCaret && keys.focused,
      inTurn,
      takesPastes: pasteMode === 'on',
    };
  }

  observe(before: Reading, { prompt, dialog, lines }: Reading, now: number): void {
    const { typed } = this.signals.keys;
    if (prompt?.draft === '' && before.prompt?.draft !== '' && !(typed && this.typingAtPrompt)) this.emptiedAt = now;
    if (!typed) this.typingAtPrompt = Boolean(prompt && !dialog);
    if (!prompt) return;
    this.lastDraft = prompt.draft;
    this.hasPrompt = true;
    this.hasFrame ||= prompt.framed;
    this.hasCaret ||= prompt.hasCaret;
    if ((prompt.framed || prompt.hasPlaceholder) && !dialog) this.linesWithBox = lines;
  }

  /** With no prompt in sight, what is typed at a screen that is at rest may be a message. Its echo will tell. */
  judged({ prompt }: Reading, atRest: boolean): void {
    if (!prompt && !this.signals.keys.typed) this.typingAtPrompt = atRest && !this.hasFrame;
  }

  /** Returns what it has learnt, as JSON. */
  learnt() {
    const { hasPrompt, hasFrame, hasCaret, typingAtPrompt, lastDraft, sent } = this;
    const { learntSign, boxSign } = this.signs;
    const edited = this.signals.keys.keyAt >= this.emptiedAt;
    return { hasPrompt, hasFrame, hasCaret, typingAtPrompt, lastDraft, sent, edited, signs: { learntSign, boxSign } };
  }

  resume({ edited, ...learnt }: ReturnType<Habits['learnt']>): void {
    Object.assign(this, learnt);
    if (edited) this.emptiedAt = NEVER;
  }

  /** Enter was pressed on this screen. */
  entered({ prompt, dialog }: Reading): void {
    this.lastDraft = '';
    if (dialog || !prompt?.draft) return;
    const { sign, echoed } = prompt;
    this.sent = this.signals.keys.entered || prompt.draft;
    if (sign === undefined) return;
    this.signs = { learntSign: echoed && mayPrompt(sign) ? sign : this.signs.learntSign, boxSign: sign };
  }
}
