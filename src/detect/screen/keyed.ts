// Finds labels that come with a key to press, in a row of text.
import { YES_NO_LETTERS } from './languages.ts';
import { asksConsent, type Option } from './options.ts';

export interface Keyed {
  /** Its column in the row. */
  x: number;
  label: string;
  key: string;
}

/** As in `[y] Approve`, `(Y)es` and `y) yes`. */
const KEY_FIRST =
  /(?:[[(]([a-z])[\])]( ?)|(?<=^|\s)([a-z])(?:\)|:| =) )(\p{L}.*?)(?=\s*(?:[/,|·•]|\s\s|\s[[(]|[?:>]?\s*$))/giu;
/** As in `Allow (a)   Deny (d)`. */
const KEY_LAST = /(?<label>\p{L}[\p{L}' ]*?) [[(](?<key>[a-z])[\])](?= *($|[/,|·•])| {2})/giu;
/** As in `[1] Allow  [2] Deny` and `1. Yes   2. No`. */
const DIGIT_FIRST = /(?<=^|\s)[[(]?(?<key>\d)[.)\]] (?<label>\p{L}.*?)(?=\s*([/|·•]|\s\s|\s[[(]?\d[.)\]] |$))/gu;
/** As in `y approve · n reject` and `Press y to approve, n to reject`. */
const HINT = /(?<=^|\s)['"]?(?<key>[a-z])['"]? (to |for )?(?<label>\p{L}[\p{L}' ]*?)(?= *($|[/,|·•.])| {2}| or )/giu;
/** As in `[y/N/a]` and `(approve, reject):`, at the end of a question, perhaps with a default and the start of an answer. */
export const LISTED =
  /[[(](?<list>\p{L}{1,12}(?: ?[/,|] ?[\p{L}?]{1,12}){1,11})[\])](?: ?[[(]\w+[\])])?[\s?:：>›»]*\p{L}{0,3}$/u;

const matchesOf = (pattern: RegExp, text: string): Keyed[] =>
  [...text.matchAll(pattern)].map(({ groups: { label = '', key = '' } = {}, index }) => ({
    x: index,
    label,
    key: key.toLowerCase(),
  }));

/** Numbered options that share one row. */
export function numberedIn(text: string): Keyed[] {
  const found = matchesOf(DIGIT_FIRST, text);
  return found.length > 1 && found.every(({ key }, index) => Number(key) === index + 1) ? found : [];
}

export function keyedIn(text: string): Keyed[] {
  const last = matchesOf(KEY_LAST, text);
  if (last.length > 1) return last;
  const first = [...text.matchAll(KEY_FIRST)].map(({ 1: bracketed, 2: gap, 3: bare, 4: rest = '', index }) => ({
    x: index,
    label: bracketed && !gap ? bracketed + rest : rest,
    key: (bracketed ?? bare ?? '').toLowerCase(),
  }));
  return first.length > 0 ? first : numberedIn(text);
}

/** Keys that only words set apart from their labels. Prose has that shape too, so they must be for yes and for no. */
export function hintedIn(text: string): Keyed[] {
  const found = matchesOf(HINT, text);
  return asksConsent(found) ? found : [];
}

function listedIn(text: string): Omit<Keyed, 'x'>[] {
  const list = LISTED.exec(text)?.groups?.list ?? /\by(es)? ?[/,|] ?no?\b/i.exec(text)?.[0];
  const keys = list?.toLowerCase().split(/ ?[/,|] ?/) ?? [];
  const isPair = YES_NO_LETTERS.test(keys.join('/'));
  const labelOf = (key: string, index: number) => {
    if (isPair) return index === 0 ? 'Yes' : 'No';
    return /^y(es)?$/.test(key) ? 'Yes' : /^no?$/.test(key) ? 'No' : key;
  };
  return keys.map((key, index) => ({ key, label: labelOf(key, index) }));
}

/** The answers that a question lists in its own line, as in `[y/N]` or `(Y)es/(N)o/(A)ll`. */
export function answersIn(text: string): Option[] {
  const keyed = keyedIn(text);
  const answers = keyed.length > 1 ? keyed : listedIn(text);
  return answers.map(({ label, key }, index) => ({ number: index + 1, label, key, selected: false }));
}
