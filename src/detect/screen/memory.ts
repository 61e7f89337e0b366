import type { Line } from './line.ts';

/** What a pane has done so far that bears on how its screen is read. */
export interface Memory {
  /** What has been typed into the prompt since it was last submitted, as far as is known. */
  typed: string;
  /** The draft that the prompt last showed. */
  lastDraft: string;
  /** Whether a key has been pressed since the prompt last became empty, or a dialog was open. */
  edited: boolean;
  /** The message that was last submitted. Its echo is no menu, however it looks. */
  sent: string;
  /** What stood before the text where a message was last echoed and submitted, if it was no box of a known shape. */
  learntSign: string | undefined;
  /** What stood before the text of the box that a message was last submitted from. */
  boxSign: string | undefined;
  /** The screen as it was when it last had a live input box, if the box has left it in mid-turn. */
  beforeBoxLeft: readonly Line[] | undefined;
  /** Whether its box has had a caret, and would have one now if it took keys. */
  caretExpected: boolean;
  /** Whether a turn is running, or is held up by a dialog. */
  inTurn: boolean;
  /** Whether it asks for bracketed pastes, as a line editor does while it reads. */
  takesPastes: boolean;
}

export const NO_MEMORY: Memory = {
  typed: '',
  lastDraft: '',
  edited: false,
  sent: '',
  learntSign: undefined,
  boxSign: undefined,
  beforeBoxLeft: undefined,
  caretExpected: false,
  inTurn: false,
  takesPastes: false,
};
