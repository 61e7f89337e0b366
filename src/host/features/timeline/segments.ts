// A timeline on disk: numbered files of JSON lines, of which only the newest few are kept.
import { appendFile, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { maskText } from '../../../panes/masking.ts';
import { type TimelineEntry, timelineEntry } from '../../../protocol/timeline.ts';
import { writeAtomically } from '../../../store/stored-file.ts';

const VERSION = 1;
export const SEGMENT_BYTES = 256 * 1024;
export const KEPT_SEGMENTS = 16;

const lineSchema = timelineEntry.extend({ version: z.literal(VERSION) });

/** A line that a crash cut short, or that a newer canopy wrote, is passed over. */
function parseLine(line: string): TimelineEntry[] {
  try {
    const { version: _, ...entry } = lineSchema.parse(JSON.parse(line));
    return [entry];
  } catch {
    return [];
  }
}

/** Matches the fields that hold free text. A line is not parsed, so that one which is passed over is masked too. */
const FREE_TEXT = /(?<="(?:text|prompt)":)"(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[\da-f]{4})*"/g;

function masked(lines: string): string {
  // One search of all the texts is far cheaper than one of each, and nearly always finds nothing.
  const all = [...new Set(lines.match(FREE_TEXT))].map((quoted) => JSON.parse(quoted)).join('\n');
  if (maskText(all) === all) return lines;
  return lines.replace(FREE_TEXT, (quoted) => JSON.stringify(maskText(JSON.parse(quoted))));
}

export class Segments {
  /** Oldest first. The last is the one being written. */
  numbers = [1];
  private bytes = 0;
  private endsMidLine = false;

  constructor(private readonly folder: string) {}

  get current(): number {
    return this.numbers.at(-1) ?? 1;
  }

  async open(): Promise<void> {
    const files = await readdir(this.folder).catch(() => []);
    const found = files.flatMap((name) => (/^[1-9]\d{0,9}\.jsonl$/.test(name) ? Number.parseInt(name, 10) : []));
    if (found.length > 0) this.numbers = found.sort((a, b) => a - b);
    const text = await this.text(this.current);
    this.bytes = Buffer.byteLength(text);
    this.endsMidLine = text !== '' && !text.endsWith('\n');
  }

  async read(number: number): Promise<TimelineEntry[]> {
    return (await this.text(number)).split('\n').filter(Boolean).flatMap(parseLine);
  }

  /** Starts a new segment if this one is full. Returns the numbers of those that were deleted to make room. */
  async makeRoom(): Promise<number[]> {
    if (this.bytes < SEGMENT_BYTES) return [];
    this.numbers.push(this.current + 1);
    this.bytes = 0;
    this.endsMidLine = false;
    const expired = this.numbers.splice(0, Math.max(0, this.numbers.length - KEPT_SEGMENTS));
    await Promise.all(expired.map((number) => rm(this.path(number), { force: true })));
    return expired;
  }

  async append(entry: TimelineEntry): Promise<void> {
    const line = `${this.endsMidLine ? '\n' : ''}${JSON.stringify({ version: VERSION, ...entry })}\n`;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    this.endsMidLine = true;
    await appendFile(this.path(this.current), line, { mode: 0o600 });
    this.endsMidLine = false;
    this.bytes += Buffer.byteLength(line);
  }

  /** Rewrites each segment that holds a known credential. */
  async mask(): Promise<void> {
    for (const number of this.numbers.toReversed()) {
      const before = await this.text(number);
      const after = masked(before);
      if (after !== before) await writeAtomically(this.path(number), after);
    }
  }

  private path(number: number): string {
    return join(this.folder, `${number}.jsonl`);
  }

  private text(number: number): Promise<string> {
    return readFile(this.path(number), 'utf8').catch(() => '');
  }
}
