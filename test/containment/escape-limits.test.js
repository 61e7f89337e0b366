import { expect, test } from 'vitest';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { rowText } from '../../src/protocol/packed-row.ts';

function after(output) {
  const emulator = new Emulator({ cols: 80, rows: 24 });
  const bytes = Buffer.from(output);
  for (let at = 0; at < bytes.length; at += 8192) emulator.write(bytes.subarray(at, at + 8192));
  const { title, rows } = emulator.screen();
  return { title, text: rows.map((row) => rowText(row)).join('\n') };
}

test.for([...'bLMSTIZ@PX'])('CSI %s with a count of two billion ends', (final) => {
  expect(after(`x\x1b[2147483647${final}\r\nstill here`).text).toContain('still here');
});

test('a long title is cut, and a sequence over the limit is dropped whole', () => {
  expect(after(`\x1b]0;${'a'.repeat(600)}\x07`).title).toHaveLength(512);
  const { title, text } = after(`\x1b]0;kept\x07\x1b]0;${'0;'.repeat(20_000)}\x07next`);
  expect([title, text.trim()]).toEqual(['kept', 'next']);
});
