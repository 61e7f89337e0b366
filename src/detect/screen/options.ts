// Reads a dialog's options, and says what each of them does.
import { collapse, isEdge } from './line.ts';
import { CHOICE_KEYS, NUMBERED, SELECTOR } from './wording.ts';

export interface Option {
  label: string;
  /** The key that the screen gives for it, such as `y` or `2`. */
  key: string | undefined;
  selected: boolean;
}

/** How an option is chosen: by moving the selection and pressing Enter, by its key, or by a line that ends in Enter. */
export type Method = 'column' | 'row' | 'key' | 'line';

const APPROVES = /^(yes|y|allow|approve|accept|ok|confirm|proceed|continue|run|apply|trust)\b/i;
const LASTS = /\b(always|all|session|don['’]?t ask|again|remember|every|auto\S*|permanent\w*|forever|from now)\b/i;
const REFUSES = /^(no|n|deny|reject|decline|don['’]?t|do not|cancel|skip|abort|quit|exit)\b/i;

export const refuses = ({ label }: Option): boolean => REFUSES.test(label);
export const approvesOnce = ({ label }: Option): boolean => APPROVES.test(label) && !LASTS.test(label);

export function menuOptions(rows: readonly string[]): Option[] {
  const hints = rows.findIndex((text) => CHOICE_KEYS.test(text));
  const listed = rows.slice(0, hints > 0 ? hints : undefined).filter((text) => text.trim() && !isEdge(text));
  return listed
    .filter((text) => !NUMBERED.test(listed[0] ?? '') || NUMBERED.test(text))
    .map((text) => ({
      label: collapse(text.replace(NUMBERED, '').replace(SELECTOR, '')),
      key: NUMBERED.exec(text)?.[0].replace(/\D/g, ''),
      selected: SELECTOR.test(text),
    }));
}
