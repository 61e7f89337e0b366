import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeInput } from '../../src/panes/encoding/encode-input.ts';
import { CTRL, MOUSE_BUTTONS, SHIFT } from '../../src/terminal/input.ts';
import { characterKey, keyName, parseKeyName } from '../../src/terminal/key-names.ts';
import { CONTROL_KEYS, LETTER_KEYS, TILDE_KEYS } from '../../src/terminal/key-sequences.ts';
import { decode, key, modes, mouse } from './terminal.js';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 2000 });

const FRAGMENTS = [
  ...'\x1b[O]P_;:<?$~uMmAR019\x07\\é🌳',
  ...['[', '[', '\x1b[', 'O', '[<0;1;1', '[M', '[[', ']11;', 'P>|', '\\', '[200~', '[201~', '[27;5;', '[9999999'].map(
    (rest) => `\x1b${rest}`,
  ),
];
const garbage = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...FRAGMENTS), weight: 5 }, fc.uint8Array({ maxLength: 3 })), {
    maxLength: 30,
    size: 'max',
  })
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));

const mods = fc.integer({ min: 0, max: 15 });
const functionKeys = fc.tuple(fc.constantFrom(...Object.keys({ ...LETTER_KEYS, ...TILDE_KEYS })), mods);
const keys = fc.oneof(
  fc.oneof(functionKeys, fc.tuple(fc.constantFrom(' ', ...Object.keys(CONTROL_KEYS)), mods)).map((k) => key(...k)),
  fc.tuple(fc.constantFrom(...'abzAZéЖ'), mods).map((k) => characterKey(...k)),
  fc.tuple(fc.constantFrom(...'19%-+^;\\中ß🌳'), mods).map(([symbol, held]) => key(symbol, held & ~SHIFT)),
);

test('the decoder gives the same events however its input is split', () => {
  check(garbage, fc.array(fc.nat(100)), (bytes, offsets) => {
    const cuts = offsets.toSorted((a, b) => a - b);
    const whole = decode(bytes);
    expect(decode(...[0, ...cuts].map((from, index) => bytes.subarray(from, cuts[index])))).toEqual(whole);
    expect(decode(...[...bytes].map((byte) => [byte]))).toEqual(whole);
  });
});

test('after any garbage and a silence, typing works', () => {
  check(fc.array(fc.oneof(garbage, fc.constantFrom(60, 5000)), { maxLength: 4 }), (steps) => {
    expect(decode(...steps, 5000, 'x').at(-1)).toEqual(key('x'));
  });
});

test('a key survives every protocol that can express it', () => {
  const protocols = [1, 5, 7, 8, 13, 31].map((kittyFlags) => ({ kittyFlags }));
  check(keys, fc.constantFrom(...protocols, { modifyOtherKeys: 2 }), (event, asked) => {
    // Shift+Space is text, so it loses its Shift unless all keys are reported.
    fc.pre(keyName(event) !== 'S-Space');
    expect(decode(encodeInput(event, modes(asked)))).toEqual([event]);
  });
  check(functionKeys, fc.boolean(), ([name, held], applicationCursor) => {
    expect(decode(encodeInput(key(name, held), modes({ applicationCursor })))).toEqual([key(name, held)]);
  });
});

test('a plain shell never sees CSI-u or modifyOtherKeys text', () => {
  check(keys, (event) => {
    expect(encodeInput(event, modes()).toString()).not.toMatch(/\[[\d;:]+u|\[27;/);
  });
});

test('a key survives being named', () => {
  check(keys, (event) => {
    expect(parseKeyName(keyName(event))).toEqual(event);
  });
});

test('a mouse press survives both encodings', () => {
  const buttons = fc.constantFrom(...MOUSE_BUTTONS.filter((button) => button !== 'none'));
  check(buttons, fc.nat(222), fc.nat(222), fc.nat(CTRL * 2 - 1), fc.boolean(), (button, x, y, held, sgrMouse) => {
    const event = mouse('press', button, x, y, held);
    expect(decode(encodeInput(event, modes({ mouse: 'click', sgrMouse })))).toEqual([event]);
  });
});
