import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { KEYS } from '../support/ui.js';

/** Splits and types while the host is stopped, and does `meanwhile` once the client says that it is waiting. */
async function stalledSplit(canopy, meanwhile) {
  const left = await canopy.recorder('left');
  const ui = await canopy.open();
  await ui.hasFocusOn('left');
  const { pid } = await canopy.json(['status']);
  process.kill(pid, 'SIGSTOP');
  try {
    ui.prefix('%echo $((6 * 7))\r');
    await ui.until(() => ui.statusLine.includes('BUSY'));
    await meanwhile(ui);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  return { ui, left };
}

async function expectNothingReached(canopy, left) {
  await canopy.run(['type', 'left', '.']);
  await left.got('.');
}

test('keys typed after a slow split wait for the new pane, and never reach the old one', async ({ canopy }) => {
  const { ui, left } = await stalledSplit(canopy, (ui) => ui.type('echo $((7 * 8))\r'));
  await ui.tileShows('shell', /42.*56/s);
  await expectNothingReached(canopy, left);
});

test('Escape cancels the split and drops the keys', async ({ canopy }) => {
  const { ui, left } = await stalledSplit(canopy, async (ui) => {
    ui.type(KEYS.escape);
    await ui.until(() => ui.output.includes('Dropped') && !ui.statusLine.includes('BUSY'));
  });
  await ui.shows('Cancelled before it began');
  expect(await canopy.json(['ls'])).toHaveLength(1);
  await expectNothingReached(canopy, left);
});

test('a stalled host does not take away detach', async ({ canopy }) => {
  const { left } = await stalledSplit(canopy, async (ui) => {
    ui.prefix('d');
    expect(await ui.exited).toMatchObject({ exitCode: 0 });
  });
  await expectNothingReached(canopy, left);
});
