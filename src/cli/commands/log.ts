import { InvalidArgumentError } from 'commander';
import { entryText, entryTime, type TimelineEntry } from '../../protocol/timeline.ts';
import { type CliCommand, option } from '../command.ts';
import { print, table } from '../output.ts';

const UNIT_SECONDS: [RegExp, number][] = [
  [/^s(ec(ond)?s?)?$/, 1],
  [/^m(in(ute)?s?)?$/, 60],
  [/^h((ou)?rs?)?$/, 3600],
  [/^d(ays?)?$/, 86_400],
  [/^w(eeks?)?$/, 604_800],
];

/** A span before now, such as `2h` or `1h 30m`, or an ISO date, in local time unless it names a zone. */
function moment(given: string): number {
  const text = given.trim().toLowerCase();
  let at = Number.NaN;
  if (/^\d{4}-\d\d-\d\d([t ]|$)/.test(text)) at = Date.parse(text.length === 10 ? `${text}T00:00` : text.toUpperCase());
  else if (/^(\d+(\.\d+)? *[a-z]+ *)+$/.test(text)) {
    at = Date.now();
    for (const [, count, unit = ''] of text.replace(/ ago$/, '').matchAll(/([\d.]+) *([a-z]+)/g))
      at -= 1000 * Number(count) * (UNIT_SECONDS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN);
  }
  if (Number.isFinite(at)) return at;
  throw new InvalidArgumentError('Give a span such as 90s, 30m, 2h or 3d, or a date such as "2025-03-01 14:00".');
}

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

function linesOf(entries: TimelineEntry[], file: string | undefined): Promise<string[]> {
  const row = (entry: TimelineEntry) => {
    const { date, time } = entryTime(entry);
    return [`${date} ${time}`, entry.pane ?? entry.worktree ?? '-', entry.kind, entryText(entry, file)];
  };
  return table(entries.map(row));
}

interface LogOptions {
  file?: string;
  since?: number;
  limit?: number;
  follow?: true;
  json?: true;
}

export const logCommand: CliCommand<LogOptions> = {
  usage: 'log [pane]',
  summary: "Print the project's timeline, oldest first",
  options: [
    option('--file <path>', 'only what changed this file, or anything in this folder'),
    option('--since <when>', 'only since then: 30m, 2h, 3d or a date').argParser(moment),
    option('-n, --limit <count>', 'only the newest entries').argParser(count),
    option('-f, --follow', 'go on printing as things happen; with --json, one entry a line'),
  ],
  examples: ['canopy log --since 2h', 'canopy log --file src/cart.ts', 'canopy log fix --follow'],
  async run({ args: [target], options: { file, since, limit, follow, json = false }, host }) {
    const connection = await host();
    const query = { target, file, since };
    let page = await connection.request('timeline.read', { ...query, limit });
    if (!follow) {
      const lines = await linesOf(page.entries, page.file);
      return { json: page.entries, lines: lines.length > 0 ? lines : ['The timeline has no such entries.'] };
    }
    for (;;) {
      if (json) for (const entry of page.entries) print({ json: entry }, true);
      else print({ json: null, lines: await linesOf(page.entries, page.file) }, false);
      page = await connection.request('timeline.read', { ...query, after: page.last, wait: true });
    }
  },
};
