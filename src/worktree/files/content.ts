import { isUtf8 } from 'node:buffer';
import { filetypeinfo } from 'magic-bytes.js';
import type { FileContent } from '../../protocol/git-facts.ts';
import { formatSize } from '../diff/text.ts';

export const LARGEST_TEXT = 8 * 2 ** 20;
/** As far as git looks for a NUL. */
export const SNIFFED_BYTES = 8000;

/** Names a binary file by its first bytes, as in "PNG image". Guesses without a media type are too loose to show. */
function typeOf(start: Buffer): string {
  const { typename, mime = '' } = filetypeinfo(start).find((guess) => guess.mime) ?? {};
  if (!typename) return 'data';
  if (mime.includes('UTF-16')) return 'UTF-16 text';
  return `${typename.toUpperCase()} ${/^(image|audio|video|font)\b/.exec(mime)?.[0] ?? 'data'}`;
}

/** `bytes` is the whole file, or its beginning if `size` is over the cap. */
export function describeContent(bytes: Buffer, size: number): FileContent {
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (start.includes(0)) {
    const type = typeOf(start);
    return { kind: 'binary', size, type, note: `Binary file: ${type}, ${formatSize(size)}` };
  }
  if (size > LARGEST_TEXT) return tooLarge(size);
  const content = { kind: 'text' as const, text: bytes.toString(), size: bytes.length };
  return isUtf8(bytes) ? { ...content, encoding: 'utf8' } : { ...content, encoding: 'unknown', base64: bytes.toString('base64') };
}

export const tooLarge = (size: number): FileContent => ({
  kind: 'too-large',
  size,
  note: `Too large to show: ${formatSize(size)}, and the limit is ${formatSize(LARGEST_TEXT)}`,
});
