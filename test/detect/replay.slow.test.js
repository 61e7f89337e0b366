import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { replay } from '../../src/host/features/detection/replay.ts';
import { UserError } from '../../src/store/errors.ts';
import { agents } from './pane.js';
import { judge, load, RECORDINGS, total } from './score.js';

const HEADER = { version: 2, width: 40, height: 10 };
const scratch = mkdtempSync(join(tmpdir(), 'canopy-replay-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const cast = (...lines) => `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;

function replayed(content, agent = 'generic') {
  const file = join(scratch, 'input.cast');
  writeFileSync(file, content);
  return replay({ file, agent: agents.get(agent) ?? agent, agents: () => agents.values() });
}

test.each([
  ['plain', String],
  ['gzipped', gzipSync],
])('a %s recording is judged, with its CPU samples', async (_, encode) => {
  const samples = Array.from({ length: 40 }, (_, step) => [2.25 + step / 4, 'c', String(Math.min(step, 24) * 200)]);
  // The prompt is back at once, so only the CPU shows the turn.
  const changes = await replayed(
    encode(cast(HEADER, [0.1, 'o', '> '], [1, 'm', 'x'], [2, 'i', 'go\r'], [2, 'o', 'go\r\n> '], ...samples)),
  );
  expect(changes.map(({ at, state }) => [Math.floor(at), state])).toEqual([
    [0, 'starting'],
    [0, 'idle'],
    [2, 'working'],
    [8, 'idle'],
  ]);
});

test.each([
  ['an empty file', '', /not an asciicast v2/],
  ['another version', cast({ ...HEADER, version: 3 }), /not an asciicast v2/],
  ['a huge screen', cast({ ...HEADER, width: 1e9 }), /sides of 1 to 1000/],
  ['a broken line', `${cast(HEADER)}[1, "o"`, /Line 2 of/],
  ['a bad resize', cast(HEADER, [1, 'o', 'a'], [2, 'r', '0x0']), /Line 3 of/],
  ['a truncated gzip', gzipSync(cast(HEADER)).subarray(0, 30), /Cannot read .*unexpected end/],
  ['an endless line', gzipSync(Buffer.alloc(40 << 20, 'a')), /longer than 32 MB/],
])('%s is refused', async (_, content, message) => {
  const error = await replayed(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
});

test('a missing file and a folder are refused', async () => {
  const open = (file) => replay({ file, agent: 'generic', agents: () => [] });
  await expect(open(join(scratch, 'none'))).rejects.toThrow(/no such file/);
  await expect(open(scratch)).rejects.toThrow(UserError);
});

describe('the score on the model-labelled recordings', () => {
  /** These agents have the most recordings, and are held to a higher level of their own. */
  const MAIN = ['claude', 'codex', 'gemini', 'opencode', 'copilot'];

  async function score(generic) {
    const results = [];
    for (const name of readdirSync(RECORDINGS)) {
      const { header, events, spans } = load(join(RECORDINGS, name));
      const agent = generic || !agents.has(header.agent) ? 'generic' : header.agent;
      results.push({ agent: header.agent, ...judge(spans, await replayed(cast(header, ...events), agent)) });
    }
    return { all: total(results), main: total(results.filter(({ agent }) => MAIN.includes(agent))) };
  }

  test('with the agents’ rules', async () => {
    const { all, main } = await score(false);
    // The last label of pi-turns says `working` for 0.9 s after the answer is complete, which counts as a flap.
    expect(all).toMatchObject({ misses: 0, flaps: 1, dialogsReadAsIdle: 0, dialogsReadAsWorking: 0 });
    expect(all.accuracy).toBeGreaterThanOrEqual(0.999);
    expect(all.delayP95S).toBeLessThanOrEqual(1);
    expect(main.flaps).toBe(0);
    expect(main.accuracy).toBeGreaterThanOrEqual(0.999);
    expect(main.delayP95S).toBeLessThanOrEqual(0.5);
  });

  test('with no rules', async () => {
    const { all, main } = await score(true);
    expect(all).toMatchObject({ misses: 0, flaps: 0, dialogsReadAsIdle: 0, dialogsReadAsWorking: 0 });
    expect(all.accuracy).toBeGreaterThanOrEqual(0.99);
    expect(main.accuracy).toBeGreaterThanOrEqual(0.995);
  });
});

test('version 3, with its comments and its times between events, is judged as version 2 is', async () => {
  const header = { version: 3, term: { cols: 40, rows: 10 } };
  const events = cast([1, 'o', '> '], [9, 'i', 'go\r'], [1, 'o', 'go\r\nworking'], [9, 'o', '\r\n> '], [9, 'x', '0']);
  const same = cast(
    HEADER,
    [1, 'o', '> '],
    [10, 'i', 'go\r'],
    [11, 'o', 'go\r\nworking'],
    [20, 'o', '\r\n> '],
    [29, 'm', ''],
  );
  expect(await replayed(`${cast(header)}# A comment\n${events}`)).toEqual(await replayed(same));
});
