import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { awkwardAgent, read } from './agents.js';

const LATE_AGENT = fileURLToPath(new URL('late-agent.js', import.meta.url));
const SEEDS = [11, 222, 3333, 44444, 555555, 6666666, 77777777, 888888888];
const TURNS = 100;
const KEY_GAP_MS = 30;

test('no broadcast key reaches any of 100 dialogs that are drawn late, and every sentence comes whole', {
  timeout: 240_000,
}, async ({ canopy }) => {
  await awkwardAgent(canopy, 'calm', 'bursts');
  const logs = await Promise.all(
    SEEDS.map(async (seed) => {
      const [name, path] = [`late-${seed}`, join(canopy.sandbox, `${seed}.log`)];
      const command = [process.execPath, LATE_AGENT, String(seed)];
      await canopy.run([
        'new',
        name,
        '--no-worktree',
        '--agent',
        'fake',
        '--env',
        `FAKE_LOG=${path}`,
        '--',
        ...command,
      ]);
      await canopy.reaches(name, 'idle');
      return () => read(path).split('\n').slice(0, -1).map(JSON.parse);
    }),
  );
  await canopy.run(['focus', 'calm']);
  const ui = await canopy.open({ cols: 200, rows: 60 });
  ui.prefix('b');
  await ui.shows(`BROADCAST to ${SEEDS.length + 1} panes`);

  const logged = (field) => logs.flatMap((log) => log().filter((entry) => field in entry));
  const sentences = [];
  while (logged('dialog').length < TURNS && logged('approvedBy').length === 0) {
    sentences.push(`yes do 1 and y ${sentences.length}`);
    for (const key of `${sentences.at(-1)}\r`) {
      ui.type(key);
      await delay(KEY_GAP_MS);
    }
  }
  expect(logged('approvedBy')).toEqual([]);
  for (const log of logs) {
    const prompts = log().flatMap(({ prompt }) => prompt ?? []);
    expect(prompts).toEqual(sentences.slice(0, prompts.length));
  }
});
