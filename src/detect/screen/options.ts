// Says what a dialog's options do.
import { translated } from './languages.ts';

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
  /\b(always|all|session|don['’]?t ask|again|remember|every\w*|auto\w*|permanent\w*|forever|future|from now|bypass|yolo|parent|allowlist|whitelist|save\w*|persist\w*|(stop|without) asking|never ask|rest of|minutes?|hours?)\b|\b(for|in) (this|the|the current|my) (project|workspace|repo\w*|directory|folder|conversation|chat|task|tool|server|user)\b|^\w+,? (and|&|\+) (?!continue)/i;
const SAYS_ONCE = /^(yes|y)$|\b(once|this time)\b/i;
const SAYS_NO = /^(no|n$|deny|reject|decline|refuse)\b/i;
const REFUSES = /^(no|n$|deny|reject|decline|refuse|don['’]?t|do not|cancel|skip|abort|quit|exit)\b/i;
/** In other languages "no" also begins a sentence, such as the Spanish for "don't ask again". */
const NO_AS_A_WORD = /^no (?!thank|and\b|but\b|not\b|for\b|just\b|i\b|don|do\b|keep|tell|stop|cancel|skip|exit)\p{L}/iu;
const REFUSES_FOR_GOOD = /\b(always|never|all)\b|^don['’]?t ask/i;

type Labelled = Pick<Option, 'label'>;

export const approves = ({ label }: Labelled): boolean => APPROVES.test(label) || translated.approves(label);
const approvesOnce = ({ label }: Labelled): boolean =>
  (APPROVES.test(label) && !GRANTS_MORE.test(label)) || translated.approvesOnce(label);
/** "Don't ask again" begins like a refusal, but may approve. */
export const refuses = ({ label }: Labelled): boolean =>
  (REFUSES.test(label) && !REFUSES_FOR_GOOD.test(label) && !NO_AS_A_WORD.test(label)) || translated.refuses(label);

/** The option that `yes` stands for. One that says it is for this once goes before one that merely says no more. */
export const yesOf = (options: readonly Option[]): Option | undefined =>
  options.filter(approvesOnce).find(({ label }) => SAYS_ONCE.test(label)) ?? options.find(approvesOnce);

/** The option that `no` stands for. A plain refusal goes before one that may end the turn or the program. */
export const noOf = (options: readonly Option[]): Option | undefined =>
  options.filter(refuses).find(({ label }) => SAYS_NO.test(label) || translated.saysOnlyNo(label)) ??
  options.find(refuses);

export const asksConsent = (options: readonly Labelled[]): boolean =>
  options.some(approves) && options.filter((option) => approves(option) || refuses(option)).length > 1;
