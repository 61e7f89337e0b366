export interface DialogOption {
  /** Its place among all the options, from 1. */
  number: number;
  label: string;
}

/** A question that a pane is waiting on. All its text comes from the pane's screen, with control characters spelt out. */
export interface OpenDialog {
  /** It names this one asking: the same question, asked again, has another id. */
  id: string;
  question: string;
  /** The command or file that is asked about. A command keeps its line breaks. */
  subject: string | null;
  /** The options that may be chosen. While `blind`, only those that refuse are listed. */
  options: DialogOption[];
  /** The number of the option that approves this once, if there is one to offer. */
  yes: number | null;
  /** The number of the option that refuses. Without one, `no` presses Esc. */
  no: number | null;
  /** All that the dialog says above its options, line by line. */
  text: string[];
  /** Part of the dialog is not on the pane's screen. */
  cutOff: boolean;
  /** What is asked about could not be read in full, so canopy approves nothing. */
  blind: boolean;
}

/** The number of an option, `yes` for this once, or `no`. */
export type DialogChoice = number | 'yes' | 'no';

/** A dialog that has been answered, and the label of the option that was chosen. */
export interface Answered extends OpenDialog {
  chosen: string;
}
