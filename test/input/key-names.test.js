import { expect, test } from 'vitest';
import { keyName, parseKeyName } from '../../src/terminal/key-names.ts';
import { decode } from './terminal.js';

test.each([
  ['C-a', '\x01', ['c-A', 'ctrl+a', 'Ctrl-A', '^A', ' C-a ']],
  ['M-Left', '\x1b[1;3D', ['alt+left', 'META-LEFT']],
  ['C-M-S-Up', '\x1b[1;8A', ['shift+alt+ctrl+up']],
  ['Escape', '\x1b', ['esc', 'C-[']],
  ['Enter', '\r', ['return', '^M']],
  ['PageUp', '\x1b[5~', ['PgUp', 'PPage']],
  ['S-Tab', '\x1b[Z', ['BTab', 'shift+tab']],
  ['C-Space', '\0', ['C-@', 'ctrl+space']],
  ['Space', ' ', [' ']],
  ['B', 'B', ['S-b']],
  ['b', 'b', []],
  ['M-B', '\x1bB', ['alt+shift+b']],
  ['M--', '\x1b-', ['alt+-']],
  ['^', '^', []],
  ['C-^', '\x1e', ['^^']],
  ['F12', '\x1b[24~', ['f12']],
])('%s is the key that sends %j', (name, bytes, spellings) => {
  const [event] = decode(bytes);
  expect(keyName(event)).toBe(name);
  for (const spelling of [name, ...spellings]) expect(parseKeyName(spelling)).toEqual(event);
});

test.each(['', 'C-', 'ctrl', 'ab', 'F0', 'F21', 'C-C-a', 'hyper+a', 'constructor', '\x01'])('%j is no key', (text) => {
  expect(parseKeyName(text)).toBeUndefined();
});
