// How the value of an argument or an option is parsed. A kind that is not listed here stays text.
import { InvalidArgumentError } from 'commander';
import { ALERT_STATES } from '../protocol/alerts.ts';
import { PANE_STATES } from '../protocol/pane-info.ts';
import { parseKeyName } from '../terminal/key-names.ts';
import { noSuchKey } from './keymap.ts';

export const SHOWN_STATES = [...PANE_STATES, 'done'] as const;

const UNIT_SECONDS: [RegExp, number][] = [
  [/^s(ec(ond)?s?)?$/, 1],
  [/^m(in(ute)?s?)?$/, 60],
  [/^h((ou)?rs?)?$/, 3600],
  [/^d(ays?)?$/, 86_400],
  [/^w(eeks?)?$/, 604_800],
];

function invalid(message: string): never {
  throw new InvalidArgumentError(message);
}

function commaList(text: string): string[] {
  const items = text.split(',').flatMap((item) => item.trim() || []);
  return items.length > 0 ? items : invalid('Give at least one.');
}

const listOf = <Word extends string>(known: readonly Word[], text: string, advice: string): Word[] =>
  commaList(text.toLowerCase()).map((item) => known.find((word) => word === item) ?? invalid(advice));

/** Takes a span before now, such as `2h` or `1h 30m`, or an ISO date, which is in local time unless it names a zone. */
function time(given: string): number {
  const text = given.trim().toLowerCase();
  let at = Number.NaN;
  if (/^\d{4}-\d\d-\d\d([t ]|$)/.test(text)) at = Date.parse(text.length === 10 ? `${text}T00:00` : text.toUpperCase());
  else if (/^(\d+(\.\d+)? *[a-z]+ *)+$/.test(text)) {
    at = Date.now();
    for (const [, count, unit = ''] of text.replace(/ ago$/, '').matchAll(/([\d.]+) *([a-z]+)/g))
      at -= 1000 * Number(count) * (UNIT_SECONDS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN);
  }
  if (Number.isFinite(at)) return at;
  return invalid('Give a span such as 90s, 30m, 2h or 3d, or a date such as "2025-03-01 14:00".');
}

/**
 * Takes `NAME=VALUE`, or `NAME` alone for its value here, which keeps a secret off the command line. Inside a pane a
 * name may have been withheld, and its value is then undefined.
 */
function variables(text: string, earlier?: Record<string, string | undefined>): Record<string, string | undefined> {
  const [, name, given] = /^([^=\s]+)(?:=(.*))?$/s.exec(text) ?? [];
  const value = given ?? process.env[name ?? ''];
  if (!name || (value === undefined && !process.env.CANOPY_PANE))
    invalid('Give NAME=VALUE, or the name of a variable that is set.');
  return { ...earlier, [name]: value };
}

/** A parser's second parameter is the value so far of an option that is repeated. */
export const PARSERS = {
  time,
  variables,
  agents: (text: string, earlier: string[] = []) => [...earlier, ...commaList(text)],
  files: (path: string, earlier: string[] = []) => [...earlier, path],
  texts: (text: string, earlier: string[] = []) => [...earlier, text],
  states: (text: string, earlier: (typeof SHOWN_STATES)[number][] = []) => [
    ...earlier,
    ...listOf(SHOWN_STATES, text, `The states are ${SHOWN_STATES.join(', ')}.`),
  ],
  alertStates(text: string) {
    if (text === 'default') return text;
    return text === 'off' ? [] : listOf(ALERT_STATES, text, `Give "off", "default", or some of ${ALERT_STATES}.`);
  },
  ids: (text: string, earlier: number[] = []) => [
    ...earlier,
    ...commaList(text).map((id) => (/^\d{1,9}$/.test(id) ? Number(id) : invalid('Give the numbers in the ID column.'))),
  ],
  keys: (name: string, earlier: string[] = []) =>
    parseKeyName(name) ? [...earlier, name] : invalid(`${noSuchKey(name)} "canopy type" types text.`),
  amount(text: string) {
    const [, digits, percent] = /^([1-9]\d{0,3})(%?)$/.exec(text) ?? [];
    const value = Number(digits);
    return value <= (percent ? 100 : 2000)
      ? { value, percent: percent === '%' }
      : invalid('Give a number of cells, or a share such as 30%.');
  },
  count: (text: string) => (/^[1-9]\d{0,8}$/.test(text) ? Number(text) : invalid('Give a whole number above 0.')),
  /** An issue or a pull request, as `12`, `#12` or its address. */
  reference(text: string): { number: number; url?: string } {
    const [, plain] = /^#?([1-9]\d{0,8})$/.exec(text) ?? [];
    if (plain) return { number: Number(plain) };
    const [url, number] = /^https?:\/\/(?:[^/\s]+\/){3}(?:issues|pull)\/([1-9]\d{0,8})\b/.exec(text) ?? [];
    return url ? { number: Number(number), url } : invalid('Give its number, such as 12, or its address.');
  },
  /** Returns milliseconds, and at most as many as a timer can wait. */
  seconds: (text: string) =>
    /^(\d+\.?\d*|\.\d+)$/.test(text)
      ? Math.min(Number(text) * 1000, 2 ** 31 - 1)
      : invalid('Give a number of seconds.'),
};
