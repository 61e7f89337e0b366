import { expect, test } from 'vitest';
import { encodeInput } from '../../src/panes/encoding/encode-input.ts';
import { parseKeyName } from '../../src/terminal/key-names.ts';
import { decode, modes, mouse } from './terminal.js';

const encode = (event, asked, newline) => encodeInput(event, modes(asked), newline).toString();
const relay = (events, asked, newline) => events.map((event) => encode(event, asked, newline)).join('');

test.each(['\x1b[13;2u', '\x1b[27;2;13~'])('Shift+Enter as %j suits each pane', (bytes) => {
  const events = decode(bytes);
  expect(relay(events, { kittyFlags: 1 }, '\n')).toBe('\x1b[13;2u');
  expect(relay(events, {}, '\x1b\r')).toBe('\x1b\r');
  expect(relay(events, { modifyOtherKeys: 2 }, '\n')).toBe('\n');
  expect(relay(events, { modifyOtherKeys: 2 })).toBe('\x1b[27;2;13~');
  expect(relay(events, {})).toBe('\r');
});

test('Ctrl+C, an arrow and a paste reach each pane in its own encoding', () => {
  const events = decode('\x03\x1b[A\x1b[200~a\nb\x1b[201~');
  expect(relay(events, {})).toBe('\x03\x1b[Aa\nb');
  expect(relay(events, { applicationCursor: true, modifyOtherKeys: 2 })).toBe('\x1b[27;5;99~\x1bOAa\nb');
  expect(relay(events, { kittyFlags: 7, bracketedPaste: true })).toBe('\x1b[99;5u\x1b[A\x1b[200~a\nb\x1b[201~');
});

test('every legacy byte reaches a legacy pane unchanged, alone and after Esc', () => {
  for (let code = 0; code < 0x80; code++) {
    const byte = String.fromCharCode(code);
    expect(relay(decode(byte))).toBe(byte);
    expect(relay(decode(`\x1b${byte}`))).toBe(`\x1b${byte}`);
    expect(relay(decode('\x1b', 40, byte))).toBe(`\x1b${byte}`);
  }
});

test.each([
  [{}, 'C-Enter C-S-a C-1 C-/ C-Backspace S-Space Super-c F1 C-F5', '\r\x011\x1f\b \x1bOP\x1b[15;5~'],
  [{ applicationCursor: true }, 'Home C-Up', '\x1bOH\x1b[1;5A'],
  [{ modifyOtherKeys: 1 }, 'C-c M-x S-Tab C-Enter C-1', '\x03\x1bx\x1b[Z\x1b[27;5;13~\x1b[27;5;49~'],
  [{ modifyOtherKeys: 2 }, 'A Escape M-X C-S-a', 'A\x1b\x1b[27;4;88~\x1b[27;6;65~'],
  [{ kittyFlags: 1 }, 'A Enter Escape S-Tab M-A F3 F13', 'A\r\x1b[27u\x1b[9;2u\x1b[97;4u\x1b[13~\x1b[57376u'],
  [{ kittyFlags: 2 }, 'a C-c', 'a\x03'],
  [{ kittyFlags: 5 }, 'C-S-a C-a', '\x1b[97:65;6u\x1b[97;5u'],
  [{ kittyFlags: 8 }, 'a A Enter', '\x1b[97u\x1b[97;2u\x1b[13u'],
  [{ kittyFlags: 24 }, 'a A C-a', '\x1b[97;;97u\x1b[97;2;65u\x1b[97;5u'],
])('a pane with %j gets %s', (asked, names, bytes) => {
  expect(relay(names.split(' ').map(parseKeyName), asked)).toBe(bytes);
});

test('pasted text cannot end its own paste', () => {
  const event = { type: 'paste', text: 'a\x1b[201~b\x1b[20\x1b[201~1~c\x1b\x1b[201~\r' };
  expect(decode(encode(event, { bracketedPaste: true })).map(({ type }) => type)).toEqual(['paste']);
  expect(encode(event, {})).toBe(event.text);
});

test('the wheel is forwarded under a mouse mode, and is arrows only under 1007 on the alternate screen', () => {
  const wheel = mouse('press', 'wheelUp', 4, 2);
  const scrolling = { alternateScreen: true, alternateScroll: true };
  expect(encode(wheel, { ...scrolling, mouse: 'click', sgrMouse: true })).toBe('\x1b[<64;5;3M');
  expect(encode(wheel, scrolling)).toBe('\x1b[A'.repeat(3));
  expect(encode(wheel, { ...scrolling, applicationCursor: true })).toBe('\x1bOA'.repeat(3));
  expect(encode(wheel, { alternateScreen: true })).toBe('');
  expect(encode(wheel, { alternateScroll: true })).toBe('');
});

test.each([
  ['off', 0],
  ['press', 1],
  ['click', 2],
  ['drag', 3],
  ['any', 4],
])('mouse mode %s reports only what it asked for', (mode, count) => {
  const events = [
    mouse('press', 'left', 1, 1),
    mouse('release', 'left', 1, 1),
    mouse('move', 'left', 2, 1),
    mouse('move', 'none', 3, 1),
  ];
  expect(decode(relay(events, { mouse: mode, sgrMouse: true }))).toEqual(events.slice(0, count));
});

test('X10 coordinates are single bytes; out of range, only a release is sent', () => {
  const bytes = (event) => [...encodeInput(event, modes({ mouse: 'click' })).subarray(3)];
  expect(bytes(mouse('press', 'right', 150, 0))).toEqual([34, 183, 33]);
  expect(bytes(mouse('press', 'left', 300, 0))).toEqual([]);
  expect(bytes(mouse('release', 'left', 300, -2))).toEqual([35, 255, 33]);
});

test('focus is reported only when asked for', () => {
  const events = decode('\x1b[I\x1b[O');
  expect(relay(events, { focusEvents: true })).toBe('\x1b[I\x1b[O');
  expect(relay(events, {})).toBe('');
});
