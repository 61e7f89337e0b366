import { isUtf8 } from 'node:buffer';
import type { FileContent } from '../../protocol/git-facts.ts';
import { formatSize } from '../diff/text.ts';

export const LARGEST_TEXT = 8 * 2 ** 20;
/** As far as git looks for a NUL. */
export const SNIFFED_BYTES = 8000;

const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, 'PNG image'],
  [/^\xff\xd8\xff/, 'JPEG image'],
  [/^GIF8/, 'GIF image'],
  [/^RIFF.{4}WEBP/s, 'WebP image'],
  [/^.{4}ftyp/s, 'MP4 media'],
  [/^%PDF-/, 'PDF document'],
  [/^PK\x03\x04/, 'zip archive'],
  [/^\x1f\x8b/, 'gzip data'],
  [/^.{257}ustar/s, 'tar archive'],
  [/^\x7fELF/, 'ELF executable'],
  [/^\xcf\xfa\xed\xfe/, 'Mach-O executable'],
  [/^MZ/, 'Windows executable'],
  [/^\0asm/, 'WebAssembly module'],
  [/^SQLite format 3/, 'SQLite database'],
  [/^wOF[F2]/, 'web font'],
  [/^(\xff\xfe|\xfe\xff)/, 'UTF-16 text'],
];

/** `bytes` is the whole file, or its beginning if `size` is over the cap. */
export function describeContent(bytes: Buffer, size: number): FileContent {
  const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
  if (start.includes('\0')) {
    const type = SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? 'data';
    return { kind: 'binary', size, type, note: `Binary file: ${type}, ${formatSize(size)}` };
  }
  if (size > LARGEST_TEXT) return tooLarge(size);
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return { kind: 'text', text: bytes.toString(encoding), encoding, size: bytes.length };
}

export const tooLarge = (size: number): FileContent => ({
  kind: 'too-large',
  size,
  note: `Too large to show: ${formatSize(size)}, and the limit is ${formatSize(LARGEST_TEXT)}`,
});
