// The values of the credentials that the host has seen, and where they are in a program's output.

import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { isCredential } from './credentials.ts';
import type { Environment } from './environment.ts';
import { FairCache } from './fair-cache.ts';
import { type Searchable, type Span, shapedSecrets } from './token-shapes.ts';

/** Shorter values, such as `1` or `true`, are switches, and would blot out ordinary words. */
const SHORTEST_SECRET = 6;
/** This much of either end gives a token away, as when a program cuts it short or it is half typed. */
const TELLING_PART = 12;
/** Where more output may follow, this much of a value's start is masked before the rest has come. */
const UNFINISHED_PART = 4;
/** Beyond this many of the user's values, or of the worktrees', some that were seen long ago are forgotten. */
const MOST_SECRETS = 1000;
const MOST_WORKTREE_CHARACTERS = 256 * 1024;
/**
 * Matches a token. Only a token is masked by its ends, since the ends of a URL, a path or a phrase also occur in other
 * text.
 */
const TOKEN = /^[\w+=-][\w+/=.-]*$/;
const PASSWORD_IN_URL =
  /(?<=:\/\/[^\s/:@]{0,256}:)[^\s/@]+(?=@)|(?<=[?&;](?:password|pwd|access_token|api_?key)=)[^\s&;]+/gi;

export interface Search {
  /** Whether more output may follow. */
  unfinished: boolean;
  /** Shorter values are left alone. */
  shortest: number;
}

/**
 * Whether a character takes part in a search. Blanks and box drawing do not, because a program that wraps a value
 * itself puts a newline, an indent and perhaps a border in the middle of it.
 */
export const isSearchable = (code: number): boolean => code > 0x20 && code !== 0xa0 && (code < 0x2500 || code > 0x259f);

/** The searchable characters of a text, as one byte each, with the offset in the text that each came from. */
export function searchableOf(text: string): { searchable: Buffer; offsets: number[] } {
  const bytes: number[] = [];
  const offsets: number[] = [];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (!isSearchable(code)) continue;
    bytes.push(code);
    offsets.push(at);
  }
  return { searchable: Buffer.from(bytes), offsets };
}

/** A value, and the pieces of it that are printed on their own: a private key's lines, and a URL's password. */
function piecesOf(value: string): string[] {
  const lines = value.includes('\n') ? value.split('\n').filter((line) => TOKEN.test(line.trim())) : [];
  // A plain word, such as `postgres`, would be masked wherever it is used.
  const passwords = value.match(PASSWORD_IN_URL)?.filter((word) => !/^[a-z]{1,11}$/.test(word)) ?? [];
  return [value, ...lines, ...passwords].filter((piece) => piece.length >= SHORTEST_SECRET);
}

/**
 * A value as it reads inside a URL, and inside base64, such as a `Basic` header's. Base64 has three forms, by where in a
 * group of three bytes the value starts. Each is without the characters at its ends that depend on its neighbours.
 */
function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const inBase64 = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  // Languages differ in whether they escape these marks and the slash, and in how they write a space.
  const inUrls = [encodeURIComponent(bytes.toString())]
    .flatMap((form) => [form, form.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)])
    .flatMap((form) => [form, form.replaceAll('%2F', '/'), form.replaceAll('%20', '+')]);
  return [...new Set([...inUrls, ...inBase64])].filter((form) => form !== value);
}

function* occurrences(searchable: Buffer, wanted: Buffer): Generator<number> {
  for (let at = searchable.indexOf(wanted); at >= 0; at = searchable.indexOf(wanted, at + 1)) yield at;
}

function* spansOf(searchable: Buffer, secret: Buffer, isToken: boolean): Generator<Span> {
  const part = isToken ? Math.min(secret.length, TELLING_PART) : secret.length;
  for (const at of occurrences(searchable, secret.subarray(0, part))) {
    let size = part;
    while (size < secret.length && searchable[at + size] === secret[size]) size++;
    yield [at, at + size];
  }
  if (part === secret.length) return;
  for (const at of occurrences(searchable, secret.subarray(-part))) {
    let size = part;
    while (size < secret.length && searchable[at + part - size - 1] === secret.at(-size - 1)) size++;
    yield [at + part - size, at + part];
  }
}

function unfinishedSpan(searchable: Buffer, secret: Buffer): Span[] {
  const from = Math.max(0, searchable.length - secret.length);
  const end = searchable.subarray(from);
  for (const at of occurrences(end, secret.subarray(0, UNFINISHED_PART)))
    if (end.subarray(at).equals(secret.subarray(0, end.length - at))) return [[from + at, searchable.length]];
  return [];
}

interface Known {
  searchable: Buffer;
  isToken: boolean;
  encodings: Buffer[];
}

class Secrets extends EventEmitter<{ learnt: [] }> {
  /** Goes up with each new value. What was masked at a lower number may still hold that value. */
  generation = 0;
  private readonly users = new LRUCache<string, Known>({ max: MOST_SECRETS });
  /** An agent can write a worktree's files, so their values must crowd out neither the user's nor another worktree's. */
  private readonly worktrees = new FairCache<Known>(MOST_WORKTREE_CHARACTERS, ({ length }) =>
    Math.max(length, Math.floor(MOST_WORKTREE_CHARACTERS / MOST_SECRETS)),
  );

  /** A value stays known after its pane has closed, since another pane may yet print it. */
  learn(env: Environment, worktree?: string): void {
    const pieces = Object.entries(env).flatMap(([name, value]) => (isCredential(name, value) ? piecesOf(value) : []));
    this.add(pieces, worktree);
  }

  /** The user's values, oldest first, as `add` takes them. */
  list(): string[] {
    return [...this.users.rkeys()];
  }

  listByWorktree(): [worktree: string, values: string[]][] {
    return this.worktrees.keysByOwner();
  }

  /** `worktree` is the path of the worktree whose files hold the values. Without it they are the user's. */
  add(pieces: string[], worktree?: string): void {
    const before = this.generation;
    for (const piece of pieces) {
      const { searchable } = searchableOf(piece);
      // Getting a value renews it.
      if (searchable.length < UNFINISHED_PART || this.users.get(piece)) continue;
      let known = worktree === undefined ? undefined : this.worktrees.peek(piece);
      if (!known) {
        this.generation++;
        const encodings = encodingsOf(piece).map((form) => Buffer.from(form));
        known = { searchable, isToken: TOKEN.test(piece), encodings };
      }
      if (worktree === undefined) this.users.set(piece, known);
      else this.worktrees.set(worktree, piece, known);
    }
    if (this.generation > before) this.emit('learnt');
  }

  /** For each byte of `text`, whether it is part of a value; or undefined if none is. */
  find(text: Searchable, { unfinished, shortest }: Search): Uint8Array | undefined {
    const searchable = text.bytes;
    let found: Uint8Array | undefined;
    const mark = (spans: Iterable<Span>) => {
      for (const [from, to] of spans) {
        found ??= new Uint8Array(searchable.length);
        found.fill(1, from, to);
      }
    };
    mark(shapedSecrets(text, unfinished));
    for (const [value, { searchable: secret, isToken, encodings }] of [...this.users, ...this.worktrees.entries()]) {
      if (value.length < shortest) continue;
      mark(spansOf(searchable, secret, isToken));
      for (const form of encodings) mark(spansOf(searchable, form, false));
      if (unfinished) mark(unfinishedSpan(searchable, secret));
    }
    return found;
  }
}

export const secrets = new Secrets();
