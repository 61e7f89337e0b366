// Reads the records of an agent's file, newest first, and no more of the file than it takes. This runs in the worker.
import { open, readFile, stat } from 'node:fs/promises';
import type { UsageSource } from '../../../agents/agent-config.ts';

const CHUNK_BYTES = 256 * 1024;
/** How far back from its end a file of lines is searched. */
const MAX_SEARCHED_BYTES = 64 * 1024 * 1024;
/** A longer line holds an image or a tool's output, and is not put together. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;
/** A file that is one JSON value can only be read whole. */
const MAX_JSON_BYTES = 32 * 1024 * 1024;
const MAX_ROWS = 200;
const NEWLINE = 0x0a;

/** Returns what a path such as `message.usage.input` leads to. */
export const fieldAt = (record: unknown, path: string): unknown =>
  path.split('.').reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], record);

/** A record that is still being written gives undefined. */
function parse(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

async function* linesFromEnd(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    /** The end of the line that the chunks so far begin in, unless that is too long. */
    let parts: Buffer[] | undefined = [];
    let end = size;
    for (; end > 0 && size - end < MAX_SEARCHED_BYTES; end -= CHUNK_BYTES) {
      const length = Math.min(end, CHUNK_BYTES);
      let { buffer: chunk } = await file.read(Buffer.alloc(length), 0, length, end - length);
      for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.lastIndexOf(NEWLINE)) {
        if (parts) yield Buffer.concat([chunk.subarray(at + 1), ...parts]);
        parts = [];
        chunk = chunk.subarray(0, at);
      }
      parts = parts && parts.length * CHUNK_BYTES < MAX_LINE_BYTES ? [chunk, ...parts] : undefined;
    }
    if (parts && end <= 0) yield Buffer.concat(parts);
  } finally {
    await file.close();
  }
}

/** Only the lines that name a wanted field are parsed. */
async function* fromLines(path: string, { model, tokens = [], reset = {} }: UsageSource): AsyncGenerator<unknown> {
  const keys = [model ?? [], tokens].flat().map((field) => field.split('.').at(-1));
  const marks = [...keys, ...Object.values(reset)].map((word) => JSON.stringify(word));
  for await (const line of linesFromEnd(path))
    if (marks.some((mark) => line.includes(mark))) yield parse(line.toString());
}

async function* fromJson(path: string, list: string): AsyncGenerator<unknown> {
  if ((await stat(path)).size > MAX_JSON_BYTES) return;
  const whole = parse(await readFile(path, 'utf8'));
  const records = list === '' ? whole : fieldAt(whole, list);
  yield* Array.isArray(records) ? records.reverse() : [records];
}

/** Node has SQLite built in from 22.13. With an older one, there are no records. */
async function* fromDatabase(path: string, query: string, id: string): AsyncGenerator<unknown> {
  const sqlite = process.getBuiltinModule?.('node:sqlite') as Sqlite | undefined;
  if (!sqlite) return;
  const database = new sqlite.DatabaseSync(path, { readOnly: true });
  try {
    const rows = database.prepare(`SELECT * FROM (${query.replace(/[\s;]+$/, '')}) LIMIT ${MAX_ROWS}`).all(id);
    for (const row of rows) yield parse(String(Object.values(row)[0]));
  } finally {
    database.close();
  }
}

/** What is used of `node:sqlite`, which the types of the oldest supported Node lack. */
interface Sqlite {
  DatabaseSync: new (
    path: string,
    options: { readOnly: boolean },
  ) => { prepare(sql: string): { all(id: string): object[] }; close(): void };
}

export function recordsOf(path: string, source: UsageSource, id: string): AsyncGenerator<unknown> {
  if (source.query !== undefined) return fromDatabase(path, source.query, id);
  return source.list === undefined ? fromLines(path, source) : fromJson(path, source.list);
}
