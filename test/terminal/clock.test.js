import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { realClock } from '../../src/panes/clock.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

const inMs = (ms, call) => realClock.at(realClock.now() + ms, call);

test('calls share one timer, and each comes at its own time unless it is cancelled', () => {
  const called = [];
  inMs(500, () => called.push('late'));
  inMs(40, () => {
    called.push('soon');
    cancelTwin();
    inMs(40, () => called.push('again'));
  });
  const cancelTwin = inMs(40, () => called.push('twin'));
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(39);
  expect(called).toEqual([]);
  vi.advanceTimersByTime(60);
  expect(called).toEqual(['soon', 'again']);
  vi.runAllTimers();
  expect(called).toEqual(['soon', 'again', 'late']);
});

test('a call that throws does not stop the others', () => {
  const other = vi.fn();
  inMs(10, () => {
    throw new Error('broken');
  });
  inMs(10, other);
  expect(() => vi.runAllTimers()).toThrow('broken');
  vi.runAllTimers();
  expect(other).toHaveBeenCalledOnce();
});
