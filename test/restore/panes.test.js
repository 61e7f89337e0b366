import { expect } from 'vitest';
import { test } from '../support/canopy.js';

const brief = (panes) => panes.map(({ id, name, state, worktree }) => ({ id, name, state, worktree }));

test('after a stop, agents and shells are asleep until a client attaches, and a command stays exited', async ({
  canopy,
}) => {
  const agent = await canopy.agent('cart');
  const shell = await canopy.shell('one');
  const command = await canopy.shell('job', 'exec sleep 999');
  await canopy.run(['stop']);
  expect(brief(await canopy.json(['ls']))).toEqual(
    brief([
      { ...agent, state: 'asleep' },
      { ...shell, state: 'asleep' },
      { ...command, state: 'exited' },
    ]),
  );
  await canopy.open();
  await canopy.reaches('cart', 'idle');
  await canopy.reaches('one', 'idle');
  expect(await canopy.pane('job')).toMatchObject({ state: 'exited', pid: null });
});
