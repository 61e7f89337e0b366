// Works out what keys mean for the line that is being typed.
import { splitKeys } from '../../../detect/signals/keys.ts';
import { ALT, CTRL, type KeyEvent, type PasteEvent, SHIFT } from '../../../terminal/input.ts';
import { OPEN_ENDED } from '../prompts/index.ts';

export interface Keystroke {
  /** `move` is an arrow or Tab, `cancel` is Ctrl+C and `clear` is Ctrl+U. */
  kind: 'text' | 'paste' | 'newline' | 'backspace' | 'enter' | 'escape' | 'cancel' | 'clear' | 'move' | 'other';
  /** What the key adds to the line. */
  text: string;
  /** What a pane is sent. */
  input: KeyEvent | PasteEvent | Buffer;
}

type Kinds = Partial<Record<string, Keystroke['kind']>>;

const NAMED_KEYS: Kinds = {
  Enter: 'enter',
  Escape: 'escape',
  Backspace: 'backspace',
  Up: 'move',
  Down: 'move',
  Left: 'move',
  Right: 'move',
  Tab: 'move',
};
const CHORDS: Kinds = { m: 'enter', j: 'newline', h: 'backspace', c: 'cancel', u: 'clear' };
const CONTROLS: Kinds = {
  '\r': 'enter',
  '\n': 'enter',
  '\x1b\r': 'newline',
  '\x1b': 'escape',
  '\x7f': 'backspace',
  '\x08': 'backspace',
  '\x03': 'cancel',
  '\x15': 'clear',
};
/** Editors disagree on how much of an emoji or a combined letter one Backspace deletes. */
const ENDS_IN_CLUSTER = /[\p{M}\p{Emoji_Presentation}\p{Extended_Pictographic}]$/u;
/** What agents show in place of a long paste, or of keys that came as fast as one. */
const PASTE_TOKEN = /\[Pasted /i;
/** Even a narrow box that has scrolled shows this many of the last characters. */
const ECHOED_END = 8;
export const interrupts = ({ kind }: Keystroke): boolean => kind === 'escape' || kind === 'cancel';
export const abandonsLine = ({ kind }: Keystroke): boolean => kind === 'cancel' || kind === 'clear';

/** Wrapping and padding make the spaces of a draft on screen unreliable. */
export const withoutSpaces = (text: string): string => text.replace(/\s/g, '');

function kindOf({ key, mods }: KeyEvent): Keystroke['kind'] {
  if (key === 'Enter' && (mods === SHIFT || mods === ALT)) return 'newline';
  if (mods === CTRL) return CHORDS[key] ?? 'other';
  if ([...key].length === 1 && (mods === 0 || mods === SHIFT)) return 'text';
  return (mods === 0 && NAMED_KEYS[key]) || 'other';
}

export function keystrokeOf(input: KeyEvent | PasteEvent): Keystroke {
  if (input.type === 'paste') return { kind: 'paste', text: input.text, input };
  const kind = kindOf(input);
  return { kind, text: kind === 'text' ? input.key : kind === 'newline' ? '\n' : '', input };
}

export function keystrokesIn(raw: string): Keystroke[] {
  return splitKeys(raw).map((key) => {
    const input = Buffer.from(key);
    if (!/^[\x00-\x1f\x7f]/.test(key)) return { kind: 'text', text: key, input };
    const kind = CONTROLS[key] ?? 'other';
    return { kind, text: kind === 'newline' ? '\n' : '', input };
  });
}

/** The text of a line, worked out from its keys. */
export class TypedLine {
  text = '';
  /** False after a key whose effect depends on the agent, such as a completion, its history or a cursor move. */
  certain = true;
  /** An agent may show a paste as one token, which one Backspace deletes. */
  private pastedUpTo = 0;

  add({ kind, text }: Keystroke): void {
    this.text += text;
    if (kind === 'paste') this.pastedUpTo = this.text.length;
    else if (kind === 'backspace') this.deleteLast();
    else if (kind === 'move' || kind === 'other' || (kind === 'escape' && this.text)) this.certain = false;
    else if (kind === 'enter' && OPEN_ENDED.test(this.text.slice(-1000))) this.certain = false;
  }

  /** Whether an input box `cols` wide that shows `draft` holds this line and no more, as far as can be seen. */
  isShownAs(draft: string, cols: number): boolean {
    const [shown, typed] = [withoutSpaces(draft), withoutSpaces(this.text)];
    if (shown === typed || PASTE_TOKEN.test(draft)) return true;
    const mayHaveScrolled = draft.includes('\n') || draft.length >= cols - 10;
    return mayHaveScrolled && typed.endsWith(shown);
  }

  /** Whether an agent that shows `draft` has read to the end of this line. */
  endsIn(draft: string): boolean {
    if (!this.certain || this.pastedUpTo > 0) return draft !== '' || this.text === '';
    return PASTE_TOKEN.test(draft) || withoutSpaces(draft).endsWith(withoutSpaces(this.text).slice(-ECHOED_END));
  }

  private deleteLast(): void {
    const end = this.text.slice(-2);
    if (end && (this.text.length <= this.pastedUpTo || ENDS_IN_CLUSTER.test(end))) this.certain = false;
    this.text = this.text.slice(0, -2) + [...end].slice(0, -1).join('');
  }
}
