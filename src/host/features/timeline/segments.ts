// A timeline on disk: numbered files of JSON lines, of which only the newest few are kept.
import { appendFile, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type TimelineEntry, timelineEntry } from '../../../protocol/timeline.ts';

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

  private path(number: number): string {
    return join(this.folder, `${number}.jsonl`);
  }

  private text(number: number): Promise<string> {
    return readFile(this.path(number), 'utf8').catch(() => '');
  }
}
