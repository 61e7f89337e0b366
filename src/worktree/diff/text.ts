import { isUtf8 } from 'node:buffer';

/** Lines with their line feeds, so that joining them gives the same bytes back. */
export function splitLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  return lines;
}

/** UTF-8, or Latin-1 for each line that is not: the two sides of a diff may be in different encodings. */
export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return splitLines(bytes)
    .map((line) => line.toString(isUtf8(line) ? 'utf8' : 'latin1'))
    .join('');
}

export function formatSize(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
