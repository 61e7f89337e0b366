// The text of a settings file, as people's editors save it.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The WHATWG "decode" algorithm: UTF-8, unless a byte-order mark says UTF-16, as some Windows editors write. */
export const decodeSettings = (bytes: Buffer): string => legacyHookDecode(bytes);

/** Also normalises old Mac line ends, and the no-break spaces outside strings that come with text from a web page. */
export const configText = (bytes: Buffer): string =>
  decodeSettings(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^[^"'#\n]*/gm, (start) => start.replaceAll('\u00a0', ' '));

/**
 * Finds the line of a setting. The parser keeps no positions, so each part of the name is looked for from the line of
 * the part before it.
 */
export function lineOf(text: string, keys: string[]): number {
  const names = text.split('\n').map((line) => (line.split(/[=#]/)[0] ?? '').split(/[\s.[\]"']+/));
  const find = (from: number, key: string) => names.findIndex((parts, index) => index >= from && parts.includes(key));
  return keys.reduce((from, key) => Math.max(from, find(from, key)), 0) + 1;
}
