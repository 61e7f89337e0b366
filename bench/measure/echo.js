import { setTimeout as sleep } from 'node:timers/promises';
import { Liveness } from './liveness.js';
import { startMeter } from './processes.js';
import { median, percentile } from './statistics.js';
import { startStealMeter } from './steal.js';

/** Nothing else on any screen holds this character, so counting it counts the echoes. */
export const KEY = '&';
/** They must all fit in the smallest pane. */
const MAX_KEYS = 200;
const MEAN_GAP_MS = 50;
const GOLDEN_RATIO = 1.618034;
const WARM_UP_MS = 2000;
const STRAGGLERS_MS = 1500;

export const ECHO_FIGURES = {
  median: ['key to echo, median', 'ms'],
  p95: ['key to echo, 95th percentile', 'ms'],
  traffic: ['bytes to the terminal', 'kB/s'],
  cpu: ['CPU', '%'],
  steal: ['stolen, of the CPU time wanted', '%'],
};
export const LOADED_ECHO_FIGURES = { ...ECHO_FIGURES, updates: ['updates of the slowest busy pane', '/s'] };

const echoes = (screen) => screen.split(KEY).length - 1;

/** Types into the focused pane for that long, while `busyPanes` must keep moving. */
export async function measureEcho(session, seconds, busyPanes = []) {
  const { terminal } = session;
  await terminal.shows(...busyPanes.map(({ shows }) => shows));
  await terminal.settle(WARM_UP_MS);
  const before = echoes(terminal.text);
  const keys = Math.min(MAX_KEYS, Math.ceil((seconds * 1000) / MEAN_GAP_MS));

  const liveness = new Liveness(busyPanes);
  const readMeter = startMeter(session);
  const readSteal = startStealMeter();
  const typedAt = [];
  for (let key = 0; key < keys; key++) {
    // Uneven gaps keep the keys from falling into step with a frame timer.
    await sleep(((seconds * 1000) / keys) * (0.5 + ((key * GOLDEN_RATIO) % 1)));
    typedAt.push(terminal.type(KEY));
  }
  // Reading /proc takes some milliseconds, in which the last echo would wait for its stamp.
  await sleep(MEAN_GAP_MS);
  const endedAt = performance.now();
  const usage = { ...readMeter(), steal: readSteal() };

  const delays = [];
  const observe = (at) => {
    const screen = terminal.text;
    liveness.observe(screen, at);
    const shown = Math.min(keys, echoes(screen) - before);
    while (delays.length < shown) delays.push(at - typedAt[delays.length]);
  };
  do {
    await sleep(MEAN_GAP_MS);
    await terminal.replay(observe);
  } while (delays.length < keys && performance.now() < endedAt + STRAGGLERS_MS);
  if (delays.length < keys) {
    throw new Error(`${keys - delays.length} of ${keys} keys had no echo ${STRAGGLERS_MS} ms after the last`);
  }
  return { median: median(delays), p95: percentile(delays, 95), ...usage, updates: liveness.slowestRate(endedAt) };
}
