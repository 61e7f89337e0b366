// The text of a settings file, as people's editors save it.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The WHATWG "decode" algorithm: UTF-8, unless a byte-order mark says UTF-16, as some Windows editors write. */
export const decodeSettings = (bytes: Buffer): string => legacyHookDecode(bytes);

/** Also normalises old Mac line ends, and the no-break spaces outside strings that come with text from a web page. */
export const configText = (bytes: Buffer): string =>
  decodeSettings(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^[^"'#\n]*/gm, (start) => start.replaceAll('\u00a0', ' '));

/** Returns the parts of the key or the table's name that begins a line. A quoted part may hold any character. */
function namesIn(line: string): string[] {
  const tokens: string[] = line.match(/"(?:\\.|[^"\\])*"|'[^']*'|[^\s.[\]"'=#]+|[=#]/g) ?? [];
  const end = tokens.findIndex((token) => token === '=' || token === '#');
  return tokens
    .slice(0, end < 0 ? undefined : end)
    .map((token) =>
      (token.startsWith('"') ? token.replace(/\\(["\\])/g, '$1') : token).replace(/^(["'])(.*)\1$/, '$2'),
    );
}

/**
 * Finds the line of a setting. The parser keeps no positions, so each part of the name is looked for from the line of
 * the part before it.
 */
export function lineOf(text: string, keys: string[]): number {
  const names = text.split('\n').map(namesIn);
  const find = (from: number, key: string) => names.findIndex((parts, index) => index >= from && parts.includes(key));
  return keys.reduce((from, key) => Math.max(from, find(from, key)), 0) + 1;
}
