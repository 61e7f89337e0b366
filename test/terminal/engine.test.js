// V8 complains of a flag that it does not know on stderr, which in a client is the user's screen.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { heapFlags } from '../../src/runtime/heap.ts';

/** Runs `script` with the host's flags. Its clock moves only when `tick()` runs the heap's next timer. */
function run(script) {
  const contents = `
    import { getHeapSpaceStatistics } from 'node:v8';
    import { keepHeapTidy, noteWork } from './heap.ts';
    const timers = [];
    let now = 0;
    let typing = false;
    performance.now = () => now;
    globalThis.setTimeout = (call, ms) => (timers.push({ call, at: now + ms }), { unref() {} });
    const tick = () => ((now = timers[0].at), timers.shift().call());
    const rest = async () => {
      while (timers.length > 0) await tick();
    };
    const old = () => getHeapSpaceStatistics().find(({ space_name }) => space_name === 'old_space');
    keepHeapTidy(() => (typing ? now : -Infinity));
    ${script}`;
  const resolveDir = fileURLToPath(new URL('../../src/runtime', import.meta.url));
  const options = { bundle: true, platform: 'node', format: 'esm', write: false };
  const input = buildSync({ stdin: { contents, resolveDir }, ...options }).outputFiles[0].text;
  return spawnSync(process.execPath, [...heapFlags(2), '--input-type=module'], { input, env: {}, encoding: 'utf8' });
}

test('a heap that a burst has left full of holes is compacted, and then no timer runs', () => {
  const { stdout, stderr } = run(`
    globalThis.kept = Array.from({ length: 300_000 }, (_, index) => ({ index, more: [index] }));
    await rest();
    const before = old().physical_space_size;
    kept = kept.filter(({ index }) => index % 2).concat(Array(400_000).fill(0), Array(3_000_000).fill(0));
    noteWork();
    await rest();
    console.log(old().physical_space_size / before);`);
  expect(stderr).toBe('');
  expect(Number(stdout)).toBeLessThan(0.8);
});

test('a process that never rests is tidied too, but not while the user types', () => {
  const { stdout, stderr } = run(`
    globalThis.kept = Array.from({ length: 300_000 }, (_, index) => ({ index, more: [index] }));
    await rest();
    const before = old().space_used_size;
    kept = Buffer.alloc(2 ** 24);
    for (typing of [true, false]) {
      for (const end = now + 100_000; now < end; await tick()) {
        noteWork();
        now = timers[0].at;
        noteWork();
      }
      console.log(old().space_used_size < before / 2);
    }`);
  expect([stdout, stderr]).toEqual(['false\ntrue\n', '']);
});
