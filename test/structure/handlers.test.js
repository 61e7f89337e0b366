import { expect, test } from 'vitest';
import { Host } from '../../src/host/core/host.ts';

test('a request cannot get a second handler', () => {
  const host = new Host();
  host.handle('buffer.get', () => '');
  expect(() => host.handle('buffer.get', () => '')).toThrow('"buffer.get" has two handlers');
});

test('the host does not start while a request has no handler', async () => {
  await expect(new Host().start()).rejects.toThrow(/no handler: hello, /);
});
