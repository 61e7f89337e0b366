// Says what a dialog's options do.

export interface Option {
  /** The number that the screen gives it, or else its place from 1. */
  number: number;
  label: string;
  /** What the screen says to type for it, such as `y` or `2`. */
  key: string | undefined;
  selected: boolean;
}

/** How an option is chosen: by moving the selection and pressing Enter, by its key, or by a line that ends in Enter. */
export type Method = 'column' | 'row' | 'key' | 'line';

const APPROVES = /^(yes|y$|allow|approve|accept|ok|confirm|proceed|continue|run|execute|apply|trust|grant|once)\b/i;
/** Marks an approval that outlasts this one question, or that does something more. */
const GRANTS_MORE =
  /\b(always|all|session|don['’]?t ask|again|remember|every\w*|auto\w*|permanent\w*|forever|future|from now|bypass|yolo|parent|allowlist|whitelist)\b|^\w+,? (and|&|\+) (?!continue)/i;
const REFUSES = /^(no|n$|deny|reject|decline|refuse|don['’]?t|do not|cancel|skip|abort|quit|exit)\b/i;
const REFUSES_FOR_GOOD = /\b(always|never|all)\b|^don['’]?t ask/i;

type Labelled = Pick<Option, 'label'>;

export const approves = ({ label }: Labelled): boolean => APPROVES.test(label);
export const approvesOnce = (option: Labelled): boolean => approves(option) && !GRANTS_MORE.test(option.label);
/** "Don't ask again" begins like a refusal, but may approve. */
export const refuses = ({ label }: Labelled): boolean => REFUSES.test(label) && !REFUSES_FOR_GOOD.test(label);

export const asksConsent = (options: readonly Labelled[]): boolean =>
  options.some(approves) && options.filter((option) => approves(option) || refuses(option)).length > 1;
