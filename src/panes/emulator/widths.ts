// Cell widths for xterm.js, from the library that Ink measures with, so that panes and chrome agree.
import type { IUnicodeVersionProvider } from '@xterm/headless';
import stringWidth from 'string-width';

const NON_JOINER = 0x200c;
const JOINER = 0x200d;
const EMOJI_PRESENTATION = 0xfe0f;

/** The kind of the cluster so far, which decides what may still join it. */
const Kind = {
  other: 0,
  emoji: 1,
  emojiAndJoiner: 2,
  halfFlag: 3,
  keycapBase: 4,
  letter: 5,
  letterAndVirama: 6,
} as const;

/** These join the consonant that follows into one conjunct. They are Unicode's linkers, as of version 17. */
const VIRAMAS = [0x94d, 0x9cd, 0xacd, 0xb4d, 0xc4d, 0xd4d, 0x1039, 0x17d2, 0x1a60, 0x1b44, 0x1bab, 0xa9c0, 0xaaf6];

const Is = { known: 4, emoji: 8, letter: 16, spacingMark: 32, virama: 64 } as const;

// For each code point seen, its width plus the bits of `Is`.
const known = new Uint8Array(0x110000);

function lookUp(code: number): number {
  let entry = known[code];
  if (!entry) {
    const text = String.fromCodePoint(code <= 0x10ffff ? code : 0xfffd);
    // A soft hyphen and a spacing mark take a cell in every terminal, whatever they do in running text.
    const width = /[\u00ad\p{Mc}]/u.test(text) ? 1 : /[\u1160-\u11ff]/.test(text) ? 0 : stringWidth(text);
    entry = Is.known | Math.min(width, 2);
    if (/\p{Extended_Pictographic}/u.test(text)) entry |= Is.emoji;
    if (width === 1 && /\p{Lo}/u.test(text)) entry |= Is.letter;
    // The Thai and Lao vowel AM and the half-width voicing marks are letters that behave as marks.
    if (/\p{Mc}|[\u0e33\u0eb3]|\uff9e|\uff9f/u.test(text)) entry |= Is.spacingMark;
    if (VIRAMAS.includes(code)) entry |= Is.virama;
    known[code] = entry;
  }
  return entry;
}

const properties = (kind: number, width: number, joins: boolean) => (kind << 3) | (width << 1) | (joins ? 1 : 0);
const isKeycapBase = (code: number) => (code >= 0x30 && code <= 0x39) || code === 0x23 || code === 0x2a;

export const asciiProperties = (code: number): number =>
  properties(isKeycapBase(code) ? Kind.keycapBase : Kind.other, 1, false);

export const widths: IUnicodeVersionProvider = {
  version: 'canopy',
  wcwidth: (code) => (lookUp(code) & 3) as 0 | 1 | 2,
  charProperties(code, preceding) {
    if (code < 0x7f) return asciiProperties(code);
    const kind = preceding >> 3;
    const widthSoFar = (preceding >> 1) & 3;
    if (code >= 0x1f1e6 && code <= 0x1f1ff) {
      return kind === Kind.halfFlag ? properties(Kind.other, 2, true) : properties(Kind.halfFlag, 1, false);
    }
    const entry = lookUp(code);
    const width = entry & 3;
    const emoji = (entry & Is.emoji) !== 0;
    if (kind === Kind.emoji) {
      if (code === JOINER) return properties(Kind.emojiAndJoiner, widthSoFar, true);
      const skinTone = code >= 0x1f3fb && code <= 0x1f3ff;
      if (code === EMOJI_PRESENTATION || skinTone) return properties(Kind.emoji, 2, true);
    }
    if (kind === Kind.emojiAndJoiner && emoji) return properties(Kind.emoji, 2, true);
    if (kind === Kind.keycapBase && code === EMOJI_PRESENTATION) return properties(Kind.other, 2, true);
    if (kind === Kind.letter || kind === Kind.letterAndVirama) {
      // A syllable takes two cells at most, however many consonants and vowel signs it has.
      if (entry & Is.virama) return properties(Kind.letterAndVirama, width ? 2 : widthSoFar, true);
      if (entry & Is.spacingMark || (kind === Kind.letterAndVirama && entry & Is.letter))
        return properties(Kind.letter, 2, true);
      if (width === 0) return properties(code === NON_JOINER ? Kind.letter : kind, widthSoFar, true);
    }
    if (width === 0 && widthSoFar > 0) return properties(Kind.other, widthSoFar, true);
    return properties(emoji ? Kind.emoji : entry & Is.letter ? Kind.letter : Kind.other, width, false);
  },
};
