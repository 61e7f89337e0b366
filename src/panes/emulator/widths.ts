// Cell widths for xterm.js, from the library that Ink measures with, so that panes and chrome agree.
import type { IUnicodeVersionProvider } from '@xterm/headless';
import stringWidth from 'string-width';

const JOINER = 0x200d;
const EMOJI_PRESENTATION = 0xfe0f;

/** The kind of the cluster so far, which decides what may still join it. */
const Kind = { other: 0, emoji: 1, emojiAndJoiner: 2, halfFlag: 3 } as const;

// For each code point seen: 8, plus 4 if it is an emoji, plus its width.
const known = new Uint8Array(0x110000);

function lookUp(code: number): number {
  let entry = known[code];
  if (!entry) {
    const text = String.fromCodePoint(code <= 0x10ffff ? code : 0xfffd);
    // A soft hyphen and a spacing mark take a cell in every terminal, whatever they do in running text.
    const width = /[\u00ad\p{Mc}]/u.test(text) ? 1 : /[\u1160-\u11ff]/.test(text) ? 0 : stringWidth(text);
    entry = 8 | (/\p{Extended_Pictographic}/u.test(text) ? 4 : 0) | Math.min(width, 2);
    known[code] = entry;
  }
  return entry;
}

const properties = (kind: number, width: number, joins: boolean) => (kind << 3) | (width << 1) | (joins ? 1 : 0);
export const ASCII_PROPERTIES = properties(Kind.other, 1, false);

export const widths: IUnicodeVersionProvider = {
  version: 'canopy',
  wcwidth: (code) => (lookUp(code) & 3) as 0 | 1 | 2,
  charProperties(code, preceding) {
    if (code < 0x7f) return ASCII_PROPERTIES;
    const kind = preceding >> 3;
    const widthSoFar = (preceding >> 1) & 3;
    if (code >= 0x1f1e6 && code <= 0x1f1ff) {
      return kind === Kind.halfFlag ? properties(Kind.other, 2, true) : properties(Kind.halfFlag, 1, false);
    }
    const entry = lookUp(code);
    const width = entry & 3;
    const emoji = (entry & 4) !== 0;
    if (kind === Kind.emoji) {
      if (code === JOINER) return properties(Kind.emojiAndJoiner, widthSoFar, true);
      const skinTone = code >= 0x1f3fb && code <= 0x1f3ff;
      if (code === EMOJI_PRESENTATION || skinTone) return properties(Kind.emoji, 2, true);
    }
    if (kind === Kind.emojiAndJoiner && emoji) return properties(Kind.emoji, 2, true);
    if (width === 0 && widthSoFar > 0) return properties(Kind.other, widthSoFar, true);
    return properties(emoji ? Kind.emoji : Kind.other, width, false);
  },
};
