import { expect, test } from 'vitest';
import { ReceivedInput } from '../../src/host/core/handover/input-record.ts';

const received = (...messages) => {
  const input = new ReceivedInput();
  for (const message of messages)
    input.add(typeof message === 'string' ? {} : message, Buffer.from(typeof message === 'string' ? message : ''));
  return input.unread.toString();
};

test('after a crash, a program gets the input that it had not taken, and never any twice', () => {
  const writing = { writing: true };
  expect(received('one ', writing, { taken: 0 }, 'two ', writing, { taken: 5 }, 'three')).toBe('wo three');
  expect(received('one ', writing, { taken: 4 })).toBe('');
  expect(received('one ', writing, { taken: 2 }, writing)).toBe('');
});
