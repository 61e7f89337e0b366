// The values of the credentials that the host has seen, and where they are in a program's output.
import { LRUCache } from 'lru-cache';
import { EventEmitter } from 'node:events';
import { isCredential } from './credentials.ts';
import type { Environment } from './environment.ts';

/** Shorter values, such as `1` or `true`, are switches, and would blot out ordinary words. */
const SHORTEST_SECRET = 6;
/** This much of either end gives a token away, as when a program cuts it short or it is half typed. */
const TELLING_PART = 12;
/** Where more output may follow, this much of a value's start is masked before the rest has come. */
const UNFINISHED_PART = 4;
/** Beyond this many, the values that were seen longest ago are forgotten. */
const MOST_SECRETS = 1000;
/** Unlike a URL, a path or a phrase, a token begins and ends with nothing that other text has. */
const TOKEN = /^[\w+=-][\w+/=.-]*$/;
const PASSWORD_IN_URL =
  /(?<=:\/\/[^\s/:@]{0,256}:)[^\s/@]+(?=@)|(?<=[?&;](?:password|pwd|access_token|api_?key)=)[^\s&;]+/gi;

export interface Search {
  /** Whether more output may follow. */
  unfinished: boolean;
  /** Shorter values are left alone. */
  shortest: number;
}

/** From the first offset up to, and without, the second. */
type Span = [number, number];

/**
 * Whether a character takes part in a search. Blanks and box drawing do not, because a program that wraps a value
 * itself puts a newline, an indent and perhaps a border in the middle of it.
 */
export const isInk = (code: number): boolean => code > 0x20 && code !== 0xa0 && (code < 0x2500 || code > 0x259f);

/** The ink of a text, a byte a character, with the offset in the text that each came from. */
export function inkOf(text: string): { ink: Buffer; offsets: number[] } {
  const bytes: number[] = [];
  const offsets: number[] = [];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (!isInk(code)) continue;
    bytes.push(code);
    offsets.push(at);
  }
  return { ink: Buffer.from(bytes), offsets };
}

/** A value, and the pieces of it that are printed on their own: a private key's lines, and a URL's password. */
function piecesOf(value: string): string[] {
  const lines = value.includes('\n') ? value.split('\n').filter((line) => TOKEN.test(line.trim())) : [];
  // A plain word, such as `postgres`, would be masked wherever it is used.
  const passwords = value.match(PASSWORD_IN_URL)?.filter((word) => !/^[a-z]{1,11}$/.test(word)) ?? [];
  return [value, ...lines, ...passwords].filter((piece) => piece.length >= SHORTEST_SECRET);
}

function* occurrences(ink: Buffer, wanted: Buffer): Generator<number> {
  for (let at = ink.indexOf(wanted); at >= 0; at = ink.indexOf(wanted, at + 1)) yield at;
}

function* spansOf(ink: Buffer, secret: Buffer, isToken: boolean): Generator<Span> {
  const part = isToken ? Math.min(secret.length, TELLING_PART) : secret.length;
  for (const at of occurrences(ink, secret.subarray(0, part))) {
    let size = part;
    while (size < secret.length && ink[at + size] === secret[size]) size++;
    yield [at, at + size];
  }
  if (part === secret.length) return;
  for (const at of occurrences(ink, secret.subarray(-part))) {
    let size = part;
    while (size < secret.length && ink[at + part - size - 1] === secret.at(-size - 1)) size++;
    yield [at + part - size, at + part];
  }
}

function unfinishedSpan(ink: Buffer, secret: Buffer): Span[] {
  const from = Math.max(0, ink.length - secret.length);
  const end = ink.subarray(from);
  for (const at of occurrences(end, secret.subarray(0, UNFINISHED_PART)))
    if (end.subarray(at).equals(secret.subarray(0, end.length - at))) return [[from + at, ink.length]];
  return [];
}

class Secrets extends EventEmitter<{ learnt: [] }> {
  /** Goes up with each new value. What was masked at a lower number may still hold that value. */
  generation = 0;
  private readonly known = new LRUCache<string, { ink: Buffer; isToken: boolean }>({ max: MOST_SECRETS });

  /** A value stays known after its pane has closed, since another pane may yet print it. */
  learn(env: Environment): void {
    const before = this.generation;
    for (const piece of Object.entries(env).flatMap(([name, value]) =>
      isCredential(name, value) ? piecesOf(value) : [],
    )) {
      const { ink } = inkOf(piece);
      if (ink.length < UNFINISHED_PART) continue;
      if (!this.known.has(piece)) this.generation++;
      this.known.set(piece, { ink, isToken: TOKEN.test(piece) });
    }
    if (this.generation > before) this.emit('learnt');
  }

  /** For each byte of `ink`, whether it is part of a value; or undefined if none is. */
  find(ink: Buffer, { unfinished, shortest }: Search): Uint8Array | undefined {
    let found: Uint8Array | undefined;
    for (const [value, { ink: secret, isToken }] of this.known) {
      if (value.length < shortest) continue;
      for (const [from, to] of [...spansOf(ink, secret, isToken), ...(unfinished ? unfinishedSpan(ink, secret) : [])]) {
        found ??= new Uint8Array(ink.length);
        found.fill(1, from, to);
      }
    }
    return found;
  }
}

export const secrets = new Secrets();
