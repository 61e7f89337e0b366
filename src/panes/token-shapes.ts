// The secrets that can be told by their shape, so that they are masked even if the host has never seen them, as when an
// agent runs `gh auth token`.

/** Output without its blanks, one byte a character, and where the blanks were. */
export interface Searchable {
  bytes: Buffer;
  startsWord(at: number): boolean;
}

/** A start offset, and an end offset that is not included. */
export type Span = [number, number];

interface Shape {
  /** A pattern for what comes before the secret part. It is left as it is, and shows what kind of token was there. */
  prefix: string;
  character: RegExp;
  /** The secret part's length, if it is always the same. Such a token is found even if a program has wrapped it. */
  length?: number;
  /** It may have no capitals, so its prefix alone tells it from ordinary text. */
  isLowerCase?: boolean;
}

const ALPHANUMERIC = /[A-Za-z\d]/;
const URL_SAFE = /[\w-]/;

const SHAPES: Shape[] = [
  { prefix: 'gh[pousr]_|npm_', character: ALPHANUMERIC, length: 36 },
  { prefix: 'github_pat_', character: /\w/, length: 82 },
  { prefix: 'glpat-|sk-(?:proj|svcacct|admin)-', character: URL_SAFE },
  { prefix: 'xox[abps]-(?=\\d)', character: URL_SAFE, isLowerCase: true },
  { prefix: 'sk-(?=\\w{20}T3BlbkFJ)', character: ALPHANUMERIC, length: 48 },
  { prefix: 'sk-ant-[a-z]{3,5}\\d\\d-', character: URL_SAFE, length: 95 },
  { prefix: 'AIza', character: URL_SAFE, length: 35 },
  { prefix: '[sr]k_live_', character: ALPHANUMERIC },
];
const PREFIX = new RegExp(SHAPES.map(({ prefix }) => `(${prefix})`).join('|'), 'g');
const SHORTEST_TOKEN = 16;

/** An RSA key of 8,192 bits has fewer characters than this, even with a file's name before each of its lines. */
export const LONGEST_KEY = 16_384;
const KEY_START = /-----BEGIN[A-Z]{0,20}PRIVATEKEY(?:BLOCK)?-----/g;
const BASE64 = /[A-Za-z\d+/=]/;
const SHORTEST_KEY_LINE = 24;

/** Random text has capitals all through it, which a word, a path or a commit's id does not. */
const looksRandom = (text: string): boolean =>
  /[a-z]/.test(text) && text.replace(/[^A-Z]/g, '').length >= text.length / 12;

/** Where the run of such characters that starts at `from` ends, at the latest with its word. */
function endOfRun(text: string, { startsWord }: Searchable, from: number, character: RegExp): number {
  let end = from;
  while (character.test(text[end] ?? '') && (end === from || !startsWord(end))) end++;
  return end;
}

function* tokens(text: string, searchable: Searchable, unfinished: boolean): Generator<Span> {
  for (const match of text.matchAll(PREFIX)) {
    const { 0: prefix, index } = match;
    const shape = SHAPES.find((_, number) => match[number + 1]);
    if (!shape || (!searchable.startsWord(index) && ALPHANUMERIC.test(text[index - 1] ?? ''))) continue;
    const from = index + prefix.length;
    let end = endOfRun(text, searchable, from, shape.character);
    const usualEnd = from + (shape.length ?? 0);
    let wrappedEnd = end;
    while (wrappedEnd < usualEnd && shape.character.test(text[wrappedEnd] ?? ''))
      wrappedEnd = endOfRun(text, searchable, wrappedEnd, shape.character);
    if (wrappedEnd === usualEnd && !searchable.startsWord(from)) end = usualEnd;
    const isLongEnough = end - from >= SHORTEST_TOKEN || (unfinished && end === text.length);
    if (isLongEnough && (shape.isLowerCase || looksRandom(text.slice(from, end)))) yield [from, end];
  }
}

/** A key's lines may come with a diff's marks, a file's name or JSON's escapes, so only the base64 in them is taken. */
function* keyLines(text: string, searchable: Searchable): Generator<Span> {
  let at = 0;
  for (const { 0: start, index } of text.matchAll(KEY_START)) {
    const from = index + start.length;
    const closing = text.slice(from, from + LONGEST_KEY).indexOf('-----END');
    const limit = Math.min(text.length, from + (closing < 0 ? LONGEST_KEY : closing));
    for (at = Math.max(at, from); at < limit; ) {
      const end = endOfRun(text, searchable, at, BASE64);
      if (end - at >= SHORTEST_KEY_LINE && looksRandom(text.slice(at, end))) yield [at, end];
      at = Math.max(end, at + 1);
    }
  }
}

/** If more output may follow, the last token need not be whole. */
export function shapedSecrets(searchable: Searchable, unfinished: boolean): Span[] {
  const text = searchable.bytes.toString('latin1');
  return [...tokens(text, searchable, unfinished), ...keyLines(text, searchable)];
}
