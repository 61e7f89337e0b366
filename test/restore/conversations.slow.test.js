import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BUILT_IN } from '../../src/agents/catalogue.ts';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { imitate, killHost, saved, say, storedFile } from './host.js';

const startsOf = (canopy, { id }) =>
  readFileSync(join(canopy.home, 'starts'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ pane }) => pane === id);
const secondStart = (canopy, pane) => eventually(() => startsOf(canopy, pane)[1]);
const start = (canopy, name, agent, ...rest) => canopy.json(['new', name, '--no-worktree', '--agent', agent, ...rest]);

test.for(Object.keys(BUILT_IN))(
  'two %s panes and one typed into a shell, all in one directory, each resume their own conversation',
  async (agent, { canopy }) => {
    imitate(canopy, agent);
    const panes = [await start(canopy, 'a', agent), await start(canopy, 'b', agent), await canopy.shell('c')];
    await canopy.run(['type', 'c', agent, '--enter']);
    await eventually(async () => (await canopy.pane('c')).agent === agent);
    await Promise.all([say(canopy, 'a', 'about a'), say(canopy, 'b', 'about b')]);
    await say(canopy, 'c', 'about c');
    await eventually(() =>
      JSON.parse(readFileSync(storedFile(canopy, 'panes.json'))).panes.every(({ conversation }) => conversation.id),
    );
    await killHost(canopy);
    await canopy.open();
    for (const pane of panes) expect((await secondStart(canopy, pane)).remembers).toEqual([`about ${pane.name}`]);
  },
);

test.for(Object.keys(BUILT_IN))(
  'restart follows %s into a conversation that the user began later',
  async (agent, { canopy }) => {
    imitate(canopy, agent);
    const pane = await start(canopy, 'a', agent);
    for (const prompt of ['old', '/clear', 'new']) await say(canopy, 'a', prompt);
    expect(await canopy.run(['restart', 'a'])).toContain('resuming its conversation');
    expect((await secondStart(canopy, pane)).remembers).toEqual(['new']);
    expect(isRunning(pane.pid)).toBe(false);
  },
);

test('each Codex runs without the shared daemon, in its own environment, and outlives the other', async ({
  canopy,
}) => {
  imitate(canopy, 'codex');
  const first = await start(canopy, 'first', 'codex', '--env', 'FLAVOUR=lemon');
  const second = await start(canopy, 'second', 'codex', '--env', 'FLAVOUR=mint');
  await canopy.reaches('first', 'idle');
  await canopy.run(['close', 'first']);
  await say(canopy, 'second', 'still here');
  await canopy.run(['restart', 'second'], { env: { FLAVOUR: 'plain' } });
  await secondStart(canopy, second);
  expect(startsOf(canopy, first)).toMatchObject([{ args: ['--no-daemon'], flavour: 'lemon' }]);
  expect(startsOf(canopy, second)).toMatchObject([
    { args: ['--no-daemon'], flavour: 'mint' },
    { args: ['resume', expect.any(String), '--no-daemon'], flavour: 'mint' },
  ]);
});

test('an agent that was never spoken to just starts again', async ({ canopy }) => {
  imitate(canopy, 'claude');
  const pane = await start(canopy, 'a', 'claude');
  await canopy.reaches('a', 'idle');
  expect(await canopy.json(['restart', 'a'])).toMatchObject({ conversation: 'none' });
  expect((await secondStart(canopy, pane)).args).not.toContain('--resume');
});

test('a conversation that the agent has lost gives a new one, and says so', async ({ canopy }) => {
  imitate(canopy, 'claude');
  const pane = await start(canopy, 'a', 'claude');
  await say(canopy, 'a', 'hello');
  rmSync(join(canopy.home, 'memory'), { recursive: true });
  const ui = await canopy.open({ cols: 200 });
  await canopy.run(['restart', 'a']);
  await ui.shows('could not resume');
  expect((await secondStart(canopy, pane)).remembers).toEqual([]);
});

test('an unknown conversation is said to be unknown', async ({ canopy }) => {
  await canopy.agent('a');
  await say(canopy, 'a', 'hello');
  expect(await canopy.run(['restart', 'a'])).toContain('unknown');
});

test("a user's own agent says how it resumes", async ({ canopy }) => {
  canopy.install('mine', 'echo "given $*"; exec cat');
  canopy.configure('[agents.mine]\n[resume.mine]\nargs = ["--load", "{id}"]\nstart = ["--save={id}"]');
  await start(canopy, 'a', 'mine');
  const [, id] = /given --save=(\S+)/.exec(await canopy.captured('a', 'given'));
  await canopy.run(['type', 'a', 'hello', '--enter']);
  await canopy.run(['restart', 'a']);
  await canopy.captured('a', `given --load ${id}`);
});

test('an agent that was quit in a shell is not brought back', async ({ canopy }) => {
  imitate(canopy, 'claude');
  await canopy.shell('c');
  await canopy.run(['type', 'c', 'claude', '--enter']);
  await eventually(async () => (await canopy.pane('c')).agent);
  await say(canopy, 'c', 'hello');
  await saved(canopy, 'panes.json', '"agent":"claude"');
  await canopy.run(['type', 'c', '\x04']);
  await saved(canopy, 'panes.json', '"conversation":null');
  expect(await canopy.json(['restart', 'c'])).toMatchObject({ conversation: 'none' });
});

test('a prompt for a sleeping shell goes to the agent that it resumes, not to the shell', async ({ canopy }) => {
  imitate(canopy, 'claude');
  await canopy.shell('c');
  await canopy.run(['type', 'c', 'claude', '--enter']);
  await eventually(async () => (await canopy.pane('c')).agent);
  await say(canopy, 'c', 'hello');
  expect(await canopy.json(['sleep', 'c'])).toMatchObject({ state: 'asleep', agent: 'claude' });
  await canopy.run(['send', 'c', 'touch ran', '--wait']);
  await canopy.captured('c', 'Finished: touch ran');
  expect(canopy.repo.git('status', '--short')).toBe('');
});
