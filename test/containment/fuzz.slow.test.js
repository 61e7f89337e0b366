import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect } from 'vitest';
import { HostClient } from '../../src/client/host-client.ts';
import { layoutFormat } from '../../src/host/core/projects/saved-layout.ts';
import { panesFormat } from '../../src/host/core/projects/saved-panes.ts';
import { projectFormat } from '../../src/host/core/projects/saved-project.ts';
import { readCast } from '../../src/host/features/detection/cast-reader.ts';
import { requests } from '../../src/protocol/requests/index.ts';
import { encodeMessage, MessageReader, PROTOCOL } from '../../src/protocol/wire.ts';
import { defaultConfig, loadConfig } from '../../src/store/config.ts';
import { UserError } from '../../src/store/errors.ts';
import { StoredFile } from '../../src/store/stored-file.ts';
import { parseHunks, wholeFileHunks } from '../../src/worktree/diff/hunks.ts';
import { test } from '../support/canopy.js';
import { makeRepo } from '../support/repo.js';

const seed = 8;
const check = (numRuns, ...parts) => fc.assert(fc.asyncProperty(...parts), { seed, numRuns });

/** The sample with a few stretches cut out, overwritten or added. */
const damaged = (sample) => {
  const edit = fc.tuple(fc.nat(sample.length), fc.nat(12), fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.json()));
  const apply = (bytes, [at, cut, added]) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + cut)]);
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => edits.reduce(apply, Buffer.from(sample)));
};

/** The same JSON with one value, at any depth, replaced. */
const retyped = (sample) =>
  fc.tuple(fc.nat(sample.split(/[:,]/).length), fc.jsonValue()).map(([which, other]) => {
    let seen = 0;
    return JSON.stringify(JSON.parse(sample, (_, value) => (seen++ === which ? other : value)));
  });

test('socket frames arrive whole however they are split', () =>
  check(300, fc.array(fc.tuple(fc.json(), fc.uint8Array())), fc.integer({ min: 1, max: 40 }), async (sent, step) => {
    const stream = Buffer.concat(sent.map(([text, bytes]) => encodeMessage({ text }, Buffer.from(bytes))));
    const reader = new MessageReader();
    const read = [];
    for (let at = 0; at < stream.length; at += step) read.push(...reader.push(stream.subarray(at, at + step)));
    expect(read.map(({ message, bytes }) => [message.text, Uint8Array.from(bytes)])).toEqual(sent);
  }));

test('a frame over the limit is refused from its header alone', () => {
  const header = encodeMessage('x'.repeat(2000)).subarray(0, 8);
  expect(() => new MessageReader(1000).push(header)).toThrow('over the limit');
});

test('damaged frames and wrong parameters never hurt the host', async ({ canopy }) => {
  await canopy.shell('calm');
  const path = join(canopy.stateDir, 'host.sock');
  const hello = { protocol: PROTOCOL, cwd: canopy.repo.root, env: canopy.env };
  const frames = [
    { id: 1, method: 'hello', params: { ...hello, env: {} } },
    { id: 2, method: 'pane.list', params: { all: true } },
  ];
  await check(200, damaged(Buffer.concat(frames.map((frame) => encodeMessage(frame)))), async (bytes) => {
    const socket = connect(path).on('error', () => {});
    await once(socket.resume().end(bytes), 'close').catch(() => {});
  });
  const host = new HostClient(connect(path));
  await host.request('hello', hello);
  const method = fc.constantFrom(...Object.keys(requests));
  await check(500, method, fc.jsonValue(), async (name, params) => {
    fc.pre(!requests[name].params.safeParse(params).success);
    await expect(host.request(name, params)).rejects.toThrow(/^Bad /);
  });
  host.close();
  await canopy.run(['type', 'calm', 'echo $((6 * 7))', '--enter']);
  await canopy.captured('calm', '42');
  expect(readFileSync(join(canopy.stateDir, 'host.log'), 'utf8')).not.toMatch(/Error/);
});

test('a damaged patch gives no more lines than it has, and any text survives as a new file', async () => {
  const patch = '--- a\n+++ b\n@@ -1,3 +1,3 @@ f()\n one\n-two\n+2\n@@ -9 +9,2 @@\n--- x\n+y\n\\ No newline\n';
  await check(1000, damaged(patch), async (bytes) => {
    const lines = parseHunks(`${bytes}`).flatMap((hunk) => hunk.lines);
    expect(lines.length).toBeLessThan(`${bytes}`.split('\n').length);
    for (const { text } of lines) expect(`${bytes}`).toContain(text);
  });
  await check(500, damaged(patch), async (bytes) => {
    const lines = wholeFileHunks(`${bytes}`, 'added').flatMap((hunk) => hunk.lines);
    expect(lines.map(({ text, noNewline }) => (noNewline ? text : `${text}\n`)).join('')).toBe(`${bytes}`);
  });
});

test('a damaged stored file is read as valid, or not at all and with a warning', async ({ canopy }) => {
  await canopy.shell('one');
  await canopy.run(['new', 'two']);
  await canopy.run(['stop']);
  const projects = join(canopy.stateDir, 'projects');
  const formats = { 'project.json': projectFormat, 'panes.json': panesFormat, 'layout.json': layoutFormat };
  for (const [name, format] of Object.entries(formats)) {
    const sample = readFileSync(join(projects, readdirSync(projects)[0], name), 'utf8');
    const path = join(canopy.sandbox, name);
    await check(200, fc.oneof(damaged(sample), retyped(sample)), async (content) => {
      writeFileSync(path, content);
      const warnings = [];
      const value = await new StoredFile(path, format, (text) => warnings.push(text)).load();
      if (value === undefined) expect(warnings).toEqual([expect.stringContaining(path)]);
      else expect(format.schema.safeParse(value).error).toBeUndefined();
    });
  }
});

test('a damaged asciicast, plain or gzipped, is read or refused', async () => {
  const path = join(makeRepo(null).sandbox, 'x.cast');
  const cast = '{"version":2,"width":80,"height":24}\n[0.1,"o","hi"]\n[1,"r","40x12"]\n[2,"c",5]\n[3,"i","\\r"]\n';
  await check(500, fc.oneof(damaged(cast), damaged(cast).map(gzipSync), damaged(gzipSync(cast))), async (bytes) => {
    writeFileSync(path, bytes);
    const events = [];
    try {
      for await (const event of readCast(path)) events.push(event);
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
    }
    for (const { ms, cols = 1, rows = 1 } of events) expect(ms >= 0 && cols * rows <= 1e6).toBe(true);
  });
});

test('a damaged config always gives settings', async () => {
  const path = join(makeRepo(null).sandbox, 'config.toml');
  const sample = 'mouse = true\n[keys]\nzoom = ["z"]\n[agents.x]\nrules = [{state = "working", pattern = "a"}]\n';
  await check(300, damaged(sample), async (bytes) => {
    writeFileSync(path, bytes);
    expect((await loadConfig(path, defaultConfig)).config).toMatchObject({ prefix: 'C-b' });
  });
});
