import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const SHORT_OF_MEMORY = '[resume.fake]\nargs = ["--continue"]\n[resources]\nlow_memory_percent = 100\n';

async function afterATurn(canopy, name, prompt = 'hello') {
  const pane = await canopy.agent(name);
  await canopy.run(['send', name, prompt, '--wait']);
  if (prompt.startsWith('run')) {
    await canopy.reaches(name, 'waiting');
    await canopy.run(['type', name, '', '--enter']);
  }
  await canopy.reaches(name, 'done');
  return pane;
}

/** `status` makes the host look at the machine, which it otherwise does every ten seconds. */
async function statesAfterALook(canopy) {
  await canopy.run(['status']);
  return Object.fromEntries((await canopy.json(['ls'])).map(({ name, state }) => [name, state]));
}

test('when asked to, canopy puts to sleep only the idle agents that lose nothing by it', async ({ canopy }) => {
  canopy.configure(SHORT_OF_MEMORY);
  await canopy.agent('unused');
  await afterATurn(canopy, 'drafting');
  await canopy.run(['type', 'drafting', 'half a thought']);
  await afterATurn(canopy, 'parent', 'run sleep 998 >/dev/null 2>&1 &');
  const { pid } = await afterATurn(canopy, 'spare');
  const awake = { unused: 'idle', drafting: 'idle', parent: 'idle', spare: 'idle' };
  expect(await statesAfterALook(canopy)).toEqual(awake);

  canopy.configure(`${SHORT_OF_MEMORY}sleep_idle_minutes = 0.01`);
  await canopy.shell('shell');
  await eventually(async () => (await statesAfterALook(canopy)).spare === 'asleep');
  expect(isRunning(pid)).toBe(false);
  // One sleeps at each look, so these would have taken any other.
  for (const _ of ['unused', 'drafting', 'parent']) await statesAfterALook(canopy);
  expect(await statesAfterALook(canopy)).toEqual({ ...awake, spare: 'asleep', shell: 'idle' });
});
