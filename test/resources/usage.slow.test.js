import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';
import { KEYS } from '../support/ui.js';
import { outsider, portIn, server } from './support.js';

const MB = 2 ** 20;
const processesOf = async (canopy, name) => (await canopy.json(['ps', name]))[0].processes;
const named = (canopy, name, command) =>
  eventually(async () => (await processesOf(canopy, name)).find((each) => each.command === command));

test('ls gives the CPU, memory and ports of a whole tree, as they are now', async ({ canopy }) => {
  await canopy.shell('quiet');
  await canopy.shell('busy');
  const hog = 'node -e "kept = Buffer.alloc(2 ** 27, 1); console.log(6 * 7); for (;;);"';
  await canopy.run(['type', 'busy', `(${hog} &); ${server()}`, '--enter']);
  await canopy.captured('busy', /^42$/m);
  const port = portIn(await canopy.captured('busy', /^port \d+/m));
  const busy = await canopy.pane('busy');
  expect(busy.ports).toEqual([port]);
  expect(busy.memory).toBeGreaterThan(128 * MB);
  await eventually(async () => (await canopy.pane('busy')).cpu > 5);
  const quiet = await canopy.pane('quiet');
  expect(quiet.ports).toEqual([]);
  expect(quiet.memory).toBeGreaterThan(0);
  expect(quiet.memory).toBeLessThan(50 * MB);
  expect(await canopy.run(['ls'])).toMatch(new RegExp(`busy .* \\d+% +\\d+M +${port}`));
  expect(await canopy.run(['ps'])).toContain(`ssh -L ${port}:localhost:${port} `);
});

test('closing a pane names and ends its nohup and setsid jobs, and nothing else', async ({ canopy, skip }) => {
  needsProgram({ skip }, 'setsid');
  const { cwd } = await canopy.json(['new', 'work']);
  await canopy.run(['new', 'beside', '--in', 'work', '--', 'sleep', '997']);
  const bystander = outsider(['996'], { cwd });
  await canopy.run(['type', 'work', 'nohup sleep 998 >/dev/null 2>&1 & setsid sleep 999 &', '--enter']);
  const strays = [await named(canopy, 'work', 'sleep 998'), await named(canopy, 'work', 'sleep 999')];
  expect(await named(canopy, 'work', '/bin/sleep 996')).toMatchObject({ pid: bystander, link: 'directory' });

  const refused = await canopy.attempt(['kill', `${bystander}`]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('will not signal it') });
  const said = await canopy.run(['close', 'work']);
  for (const { pid, command } of strays) {
    expect(said).toContain(`${command} (${pid})`);
    expect(isRunning(pid)).toBe(false);
  }
  expect(said).not.toMatch(/sleep 99[67]/);
  expect([bystander, (await canopy.pane('beside')).pid].map(isRunning)).toEqual([true, true]);
});

test('a shell that exits by itself leaves its nohup job running', async ({ canopy }) => {
  await canopy.shell('work');
  await canopy.run(['type', 'work', 'nohup sleep 998 >/dev/null 2>&1 &', '--enter']);
  const { pid } = await named(canopy, 'work', 'sleep 998');
  await canopy.run(['type', 'work', 'exit', '--enter']);
  await eventually(async () => !(await canopy.pane('work')));
  await canopy.run(['stop']);
  expect(isRunning(pid)).toBe(true);
});

test('what an exited command left running still counts, and ends when the pane is closed', async ({ canopy }) => {
  await canopy.shell('job', "trap '' HUP TERM; sleep 998 >/dev/null 2>&1 & exit 3");
  await canopy.reaches('job', 'exited');
  const { pid } = await named(canopy, 'job', 'sleep 998');
  expect((await canopy.pane('job')).memory).toBeGreaterThan(0);
  expect((await canopy.json(['close', 'job'])).ended).toEqual([{ pid, command: 'sleep 998' }]);
  expect(isRunning(pid)).toBe(false);
});

test('what a program starts on its way out is ended too', async ({ canopy }) => {
  await canopy.shell(
    'job',
    "trap 'nohup sleep 998 >/dev/null 2>&1 & echo $! > late; exit' HUP; echo up; sleep 999 & wait",
  );
  await canopy.captured('job', 'up');
  await canopy.run(['close', 'job']);
  expect(isRunning(Number(canopy.repo.read('late')))).toBe(false);
});

test("kill ends one of a pane's processes, and refuses any other", async ({ canopy }) => {
  await canopy.shell('work');
  await canopy.run(['type', 'work', 'sleep 998', '--enter']);
  const { pid } = await named(canopy, 'work', 'sleep 998');
  const stranger = outsider(['996']);
  expect(await canopy.attempt(['kill', `${stranger}`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No pane has'),
  });
  expect((await canopy.attempt(['kill', 'work'])).code).toBe(2);
  expect(await canopy.run(['kill', `${pid}`])).toContain(`SIGTERM to sleep 998 (${pid})`);
  await eventually(() => !isRunning(pid));
  expect(isRunning(stranger)).toBe(true);
});

test('the sidebar shows ports, and the process view shows memory, copies the ssh line and kills', async ({
  canopy,
}) => {
  const ui = await canopy.open({ shells: 2, cols: 80, rows: 24 });
  ui.type(`${server().replace('net.', 'kept = Buffer.alloc(2 ** 26, 1); net.')}\r`);
  const port = portIn(await canopy.captured('one', /^port \d+/m));
  await ui.until(() => ui.sidebar.includes(`:${port}`));
  expect(ui.sidebar).not.toMatch(/\dM/);

  ui.prefix('i');
  await ui.shows(new RegExp(`▸.* \\d+M +${port} +one +[▁-█]+`));
  await ui.shows(`ssh -L ${port}:localhost:${port} `);
  ui.type('y');
  await ui.until(() => ui.clipboard?.startsWith(`ssh -L ${port}:localhost:${port} `));
  ui.type('/no-such-process');
  await ui.shows('Nothing matches');
  ui.type('\x03');
  await ui.shows(/│ Enter go to pane .*\/ search/);
  ui.type('jjx');
  await ui.shows(/SIGTERM to node -e/);
  ui.type('y');
  await ui.hides(/ \d+M .* node -e/);
  ui.type(`G${KEYS.enter}`);
  await ui.hasFocusOn('two');
  await ui.until(() => !ui.sidebar.includes(`:${port}`));
});

test('closing a pane in the TUI names what else it ended', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2 });
  ui.type('nohup sleep 998 >/dev/null 2>&1 &\r');
  const { pid } = await named(canopy, 'one', 'sleep 998');
  ui.prefix('xy');
  await ui.shows(`sleep 998 (${pid})`);
});
