// Reads asciicast v2 and v3, plain or gzipped, a line at a time.
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { codeOf, messageOf, UserError } from '../../../store/errors.ts';

export type CastEvent = { ms: number } & (
  | { code: 'o' | 'i'; data: string }
  | { code: 'r'; cols: number; rows: number }
  | { code: 'c'; cpuMs: number }
  | { code: 'other' }
);

const MAX_LINE_LENGTH = 32 << 20;
const MAX_SIDE = 1000;
const MAX_SECONDS = 1e9;

/** Looks at the first bytes without seeking, so that a pipe works too. */
async function* bytesOf(file: string): AsyncGenerator<Buffer> {
  const source = createReadStream(file);
  const { value: first } = await source.iterator({ destroyOnReturn: false }).next();
  if (!first) return;
  const whole = (async function* () {
    yield first;
    yield* source;
  })();
  try {
    yield* first[0] === 0x1f ? pipeline(Readable.from(whole), createGunzip(), () => {}) : whole;
  } finally {
    source.destroy();
  }
}

async function* linesOf(file: string): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  let rest = '';
  try {
    for await (const chunk of bytesOf(file)) {
      const lines = decoder.write(chunk).split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      if (rest.length > MAX_LINE_LENGTH) throw new Error('a line is longer than 32 MB');
      yield* lines;
    }
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new UserError(`Cannot read ${file}: ${cause}. Give a recording made by \`canopy record\` or asciinema.`);
  }
  yield rest;
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function resize(ms: number, cols: unknown, rows: unknown): CastEvent | undefined {
  const fits = (side: unknown): side is number =>
    Number.isInteger(side) && Number(side) >= 1 && Number(side) <= MAX_SIDE;
  return fits(cols) && fits(rows) ? { ms, code: 'r', cols, rows } : undefined;
}

const fieldsOf = (value: unknown) => (value ?? {}) as Record<string, unknown>;

function parseHeader(value: unknown): CastEvent | undefined {
  const { version, width, height, term } = fieldsOf(value);
  if (version === 3) return resize(0, fieldsOf(term).cols, fieldsOf(term).rows);
  return version === 2 ? resize(0, width, height) : undefined;
}

/** Its time is counted from `since`, in seconds. */
function parseEvent(value: unknown, since: number): CastEvent | undefined {
  if (!Array.isArray(value)) return undefined;
  const [seconds, code, data] = value as unknown[];
  if (typeof seconds !== 'number' || seconds < 0 || since + seconds > MAX_SECONDS || typeof code !== 'string')
    return undefined;
  const ms = Math.round((since + seconds) * 1000);
  if (code === 'c') return Number.isFinite(Number(data)) ? { ms, code, cpuMs: Number(data) } : undefined;
  // An exit status may be a number.
  if (code === 'x') return { ms, code: 'other' };
  if (typeof data !== 'string') return undefined;
  if (code === 'o' || code === 'i') return { ms, code, data };
  const [cols, rows] = data.split('x').map(Number);
  return code === 'r' ? resize(ms, cols, rows) : { ms, code: 'other' };
}

/** Yields a recording's events. The header comes first, as a resize at time 0. */
export async function* readCast(file: string): AsyncGenerator<CastEvent> {
  const notACast = new UserError(
    `${file} is not an asciicast v2 or v3 recording. Its first line must be like {"version": 2, "width": 80, "height": 24}, with sides of 1 to ${MAX_SIDE}.`,
  );
  let number = 0;
  // Version 3 has comments, and gives each event's time since the one before.
  let isVersion3 = false;
  let since = 0;
  for await (const line of linesOf(file)) {
    if (++number > 1 && (!line.trim() || (isVersion3 && line.startsWith('#')))) continue;
    const value = parseJson(line);
    const event = number === 1 ? parseHeader(value) : parseEvent(value, since);
    if (number === 1) isVersion3 = fieldsOf(value).version === 3;
    else if (isVersion3 && Array.isArray(value)) since += value[0];
    if (event) yield event;
    else if (number === 1) throw notACast;
    else
      throw new UserError(
        `Line ${number} of ${file} is not a valid event. Make it like [1.5, "o", "text"], or remove it.`,
      );
  }
}
