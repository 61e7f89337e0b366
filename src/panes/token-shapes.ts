// The tokens that can be told by their shape, so that they are masked even if the host has never seen them, as when an
// agent runs `gh auth token`. The text that is searched has lost its blanks, so only a token's length says where it ends.

interface Shape {
  /** A pattern for what comes before the secret part. It is left as it is, and shows what kind of token was there. */
  prefix: string;
  characters: string;
  shortest: number;
  longest?: number;
}

const ALPHANUMERIC = '[A-Za-z\\d]';
const URL_SAFE = '[\\w-]';

const SHAPES: Shape[] = [
  { prefix: 'gh[pous]_', characters: ALPHANUMERIC, shortest: 36 },
  { prefix: 'ghr_', characters: ALPHANUMERIC, shortest: 36, longest: 76 },
  { prefix: 'github_pat_', characters: '\\w', shortest: 82 },
  { prefix: 'glpat-', characters: URL_SAFE, shortest: 20 },
  { prefix: 'npm_', characters: ALPHANUMERIC, shortest: 36 },
  { prefix: 'sk-ant-[a-z]{3,5}\\d\\d-', characters: URL_SAFE, shortest: 80, longest: 95 },
  { prefix: 'sk-(?:proj|svcacct|admin)-', characters: URL_SAFE, shortest: 48, longest: 156 },
  { prefix: 'AIza', characters: URL_SAFE, shortest: 35 },
  { prefix: '[sr]k_live_', characters: ALPHANUMERIC, shortest: 24, longest: 99 },
  { prefix: 'xox[abps]-(?:\\d{8,14}-){2,3}', characters: ALPHANUMERIC, shortest: 24, longest: 32 },
  { prefix: '-----BEGIN[A-Z]{0,20}PRIVATEKEY-----', characters: '[A-Za-z\\d+/=]', shortest: 64, longest: 16_384 },
];

const TOKEN = new RegExp(
  SHAPES.map(({ prefix, characters, shortest, longest = shortest }) => `${prefix}(${characters}{1,${longest}})`).join(
    '|',
  ),
  'g',
);

/** Random text has capitals all through it. Words that have lost their blanks do not. */
const looksRandom = (text: string): boolean =>
  /[a-z]/.test(text) && text.replace(/[^A-Z]/g, '').length >= text.length / 8;

/** Yields where each token's secret part starts and ends. If more output may follow, the last need not be whole. */
export function* shapedTokens(searchable: Buffer, unfinished: boolean): Generator<[number, number]> {
  for (const match of searchable.toString('latin1').matchAll(TOKEN)) {
    const [whole, ...parts] = match;
    const index = parts.findIndex(Boolean);
    const [secret = '', end] = [parts[index], match.index + whole.length];
    const isWhole = secret.length >= (SHAPES[index]?.shortest ?? 0);
    if ((isWhole || (unfinished && end === searchable.length)) && looksRandom(secret)) yield [end - secret.length, end];
  }
}
