// V8 complains of a flag that it does not know on stderr, which in a client is the user's screen.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { heapFlags } from '../../src/runtime/heap.ts';

/** Runs `script` with the host's flags. Each call of `tidy()` stands for a tick of the heap's timer. */
function run(script) {
  const contents = `
    import { getHeapSpaceStatistics } from 'node:v8';
    import { keepHeapTidy } from './heap.ts';
    let tidy;
    globalThis.setInterval = (tick) => ((tidy = tick), { unref() {} });
    keepHeapTidy();
    ${script}`;
  const resolveDir = fileURLToPath(new URL('../../src/runtime', import.meta.url));
  const options = { bundle: true, platform: 'node', format: 'esm', write: false };
  const input = buildSync({ stdin: { contents, resolveDir }, ...options }).outputFiles[0].text;
  return spawnSync(process.execPath, [...heapFlags(2), '--input-type=module'], { input, env: {}, encoding: 'utf8' });
}

test('a heap that a burst has left full of holes is compacted, even if it then rests', () => {
  const { stdout, stderr } = run(`
    const old = () => getHeapSpaceStatistics().find(({ space_name }) => space_name === 'old_space');
    globalThis.kept = Array.from({ length: 300_000 }, (_, index) => ({ index, more: [index] }));
    await tidy();
    kept = kept.filter(({ index }) => index % 2).concat(Array(400_000).fill(0), Array(3_000_000).fill(0));
    await tidy();
    const before = old().physical_space_size;
    await tidy();
    console.log(old().physical_space_size / before);`);
  expect(stderr).toBe('');
  expect(Number(stdout)).toBeLessThan(0.8);
});
