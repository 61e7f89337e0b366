// The text of a settings file, as people's editors save it.

/** Windows editors add a byte-order mark, and some write UTF-16. */
export function decodeSettings(bytes: Buffer): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}

/** The parser keeps no positions, so each part of the name is looked for from the line of the part before it. */
export function lineOf(text: string, keys: string[]): number {
  const names = text.split('\n').map((line) => (line.split(/[=#]/)[0] ?? '').split(/[\s.[\]"']+/));
  const find = (from: number, key: string) => names.findIndex((parts, index) => index >= from && parts.includes(key));
  return keys.reduce((from, key) => Math.max(from, find(from, key)), 0) + 1;
}
