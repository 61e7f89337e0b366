import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextRound } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { acceptDirectly, readingDirectly, writeDirectly } from '../../src/runtime/direct-io.ts';

test('bytes arrive once and in order, as writes pass between the socket and its queue', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'canopy-io-'));
  const path = join(folder, 'socket');
  const server = createServer({ pauseOnConnect: true }).listen(path);
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  const sender = readingDirectly((options) => connect({ ...options, path }));
  const [[accepted]] = await Promise.all([once(server, 'connection'), once(sender, 'connect')]);
  const received = [];
  const receiver = acceptDirectly(accepted).on('data', (bytes) => received.push(bytes));

  const sent = [];
  const queued = new Set();
  for (let round = 0; round < 300; round++) {
    const bytes = randomBytes(round % 50 === 0 ? 1_000_000 : 100);
    sent.push(bytes);
    writeDirectly(sender, bytes);
    queued.add(sender.writableLength > 0);
    await nextRound();
  }
  sender.end();
  await once(receiver, 'close');
  expect(queued.size).toBe(2);
  expect(Buffer.concat(received).equals(Buffer.concat(sent))).toBe(true);
});
