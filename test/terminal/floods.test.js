import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { holdFloodsFor, noteRead, waitForTurn } from '../../src/panes/floods.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('floods take turns', () => {
  let turns = '';
  for (const name of 'abc') {
    const reader = {
      resume() {
        turns += name;
        if (turns.length <= 3) waitForTurn(reader);
      },
    };
    waitForTurn(reader);
  }
  vi.runAllTimers();
  expect(turns).toBe('abcabc');
});

test.for([
  ['its echo comes', noteRead],
  ['no echo has come in time', () => vi.advanceTimersByTime(2)],
])('after a key, a flood waits until %s', ([, release]) => {
  const flood = { resume: vi.fn() };
  const typedInto = { resume() {} };
  waitForTurn(flood);
  holdFloodsFor(typedInto);
  vi.advanceTimersByTime(1);
  expect(flood.resume).not.toHaveBeenCalled();
  release(typedInto);
  vi.advanceTimersByTime(1);
  expect(flood.resume).toHaveBeenCalledOnce();
});
