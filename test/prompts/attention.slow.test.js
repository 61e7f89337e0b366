import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { makeRepo } from '../support/repo.js';
import { KEYS } from '../support/ui.js';
import { asks, loggingAgent, read } from './agents.js';

/** Returns what the notification command has been run with so far. */
function logAlerts(canopy, more = '') {
  const path = join(canopy.sandbox, 'alerts');
  canopy.configure(
    `[notifications]\ncommand = 'echo "$CANOPY_PANES|$CANOPY_STATE|$CANOPY_DETAIL" >> ${path}'\n${more}`,
  );
  return () => read(path).split('\n').filter(Boolean);
}

const desktopAlerts = (ui) => [...ui.output.matchAll(/\x1b\]9;(.*?)\x1b\\\x07/g)].map(([, text]) => text);

async function finishes(canopy, names) {
  await canopy.run(['send', names, 'hello', '--wait']);
  for (const name of names.split(',')) await canopy.reaches(name, 'idle');
}

test('Tab goes to the longest-waiting agent, then to the done ones, in any project', async ({ canopy }) => {
  const cwd = makeRepo().root;
  await canopy.shell('home');
  for (const name of ['done', 'later', 'sooner']) await canopy.agent(name);
  await finishes(canopy, 'done');
  await asks(canopy, 'sooner', 'make');
  await asks(canopy, 'later', 'ls');
  await canopy.run(['new', 'far', '--agent', 'fake', '--prompt', 'hello'], { cwd });
  await canopy.run(['wait', 'far', '--state', 'done'], { cwd });
  await canopy.run(['focus', 'home']);
  const ui = await canopy.open({ cols: 180, rows: 50 });
  await ui.until(() => ui.title.startsWith('(2 waiting, 2 done)') && /sooner .*\n +make/.test(ui.sidebar));
  for (const name of ['sooner', 'later', 'done', 'far', 'sooner']) {
    ui.prefix(KEYS.tab);
    await ui.hasFocusOn(name);
  }
  await ui.until(() => ui.title.startsWith('(2 waiting) '));
});

test('after an answer, Tab goes back to the question that was passed over', async ({ canopy }) => {
  for (const name of ['done', 'first', 'second']) await canopy.agent(name);
  await finishes(canopy, 'done');
  await asks(canopy, 'first', 'make');
  await asks(canopy, 'second', 'ls');
  await canopy.run(['focus', 'first']);
  const ui = await canopy.open({ cols: 180, rows: 50 });
  ui.prefix(KEYS.tab);
  await ui.hasFocusOn('second');
  ui.type('1');
  await canopy.reaches('second', 'working,idle');
  ui.prefix(KEYS.tab);
  await ui.hasFocusOn('first');
});

test('starting, focusing, resizing and typing raise no alert, and nor does the pane in view', async ({ canopy }) => {
  const alerts = logAlerts(canopy);
  for (const name of ['quiet', 'viewed', 'witness']) await canopy.agent(name);
  await canopy.run(['focus', 'quiet']);
  const ui = await canopy.open();
  ui.type('a draft');
  await ui.tileShows('quiet', '> a draft');
  await canopy.run(['focus', 'viewed']);
  ui.resize(150, 40);
  await finishes(canopy, 'viewed');
  await asks(canopy, 'witness', 'ls');
  await eventually(() => alerts().length > 0 && desktopAlerts(ui).length > 0);
  expect(alerts()).toEqual(['witness|waiting|Run this command? ls']);
  expect(desktopAlerts(ui)).toEqual(['canopy: witness (repo) is waiting: Run this command? ls']);
  expect((await canopy.json(['ls'])).filter(({ unseen }) => unseen)).toEqual([]);
});

test('a credential in a question is in no notification', async ({ canopy }) => {
  const alerts = logAlerts(canopy);
  await canopy.shell('home');
  await canopy.agent('asking', '--env', 'DEPLOY_TOKEN=s3cr3t-t0k3n-value');
  await canopy.run(['focus', 'home']);
  const ui = await canopy.open({ cols: 180 });
  await asks(canopy, 'asking', 'curl -u s3cr3t-t0k3n-value');
  await eventually(() => alerts().length > 0 && desktopAlerts(ui).length > 0);
  expect([...alerts(), ...desktopAlerts(ui)]).toEqual(Array(2).fill(expect.stringMatching(/curl -u \[hidden\]$/)));
});

test('a burst is one notification, also while detached, without muted panes and states', async ({ canopy }) => {
  const alerts = logAlerts(canopy, 'states = ["done"]');
  for (const name of ['one', 'two', 'muted', 'asking']) await canopy.agent(name);
  await canopy.run(['notify', 'muted', 'off']);
  await asks(canopy, 'asking', 'ls');
  await canopy.run(['send', 'one,two,muted', `hold ${canopy.repo.root}/go`, '--wait']);
  canopy.repo.write({ go: '' });
  await eventually(() => alerts().length > 0);
  expect(alerts()).toEqual([expect.stringMatching(/^(one,two|two,one)\|done\|$/)]);
  await canopy.run(['stop']);
  expect(await canopy.json(['notify', 'muted'])).toEqual({ pane: 'muted', states: [] });
});

test('reattaching says what happened meanwhile', async ({ canopy }) => {
  for (const name of ['old', 'fix', 'try']) await canopy.agent(name);
  await finishes(canopy, 'old');
  await canopy.run(['focus', 'fix']);
  const before = await canopy.open();
  before.prefix('d');
  await before.exited;
  await Promise.all([finishes(canopy, 'fix'), asks(canopy, 'try', 'ls')]);
  const ui = await canopy.open();
  await ui.shows(/While you were away:.*\n.*try is waiting: Run this command\?.*\n.*fix is done/);
  expect(ui.text).not.toContain('old is done');
});

test('the composer sends several lines to all agents, and the queue shows and cancels what is held', async ({
  canopy,
}) => {
  const [free, asking] = [await loggingAgent(canopy, 'free'), await loggingAgent(canopy, 'asking')];
  await asks(canopy, 'asking', 'ls');
  const ui = await canopy.open({ cols: 80, rows: 24 });
  ui.prefix('e');
  await ui.shows('Prompt for all agents');
  ui.type(`one\x1b\rtwo${KEYS.escape}`);
  await ui.hides('Prompt for');
  ui.prefix('e');
  ui.type('!\r');
  await ui.shows(/Delivered to free\.[\s\S]*Queued for asking: it shows a dialog\./);
  expect(free.log()).toEqual([{ prompt: 'one\ntwo!' }]);
  await ui.shows('1 queued');
  ui.prefix('Q');
  await ui.shows(/asking +queued +one/);
  ui.type('x');
  await ui.shows('No prompt is queued.');
  expect(asking.log()).toHaveLength(1);
});

test('a queued prompt is copied, edited in the editor and retried, and an abandoned edit loses nothing', async ({
  canopy,
}) => {
  const agent = await loggingAgent(canopy, 'fix');
  await asks(canopy, 'fix', 'ls');
  for (const text of ['first', 'second']) await canopy.run(['send', 'fix', text]);
  canopy.install('edit', 'echo "$(cat "$1"), edited" > "$1"');
  const ui = await canopy.open({ env: { VISUAL: 'edit' } });
  ui.prefix('Q');
  await ui.shows(/fix +queued +first/);
  ui.type('y');
  await ui.until(() => ui.output.includes(btoa('first')));
  ui.type('e');
  await ui.shows('Prompt for fix');
  ui.type(KEYS.escape);
  await ui.hides('Prompt for fix');
  ui.prefix('Q');
  await ui.shows(/fix +failed +first/);
  ui.type('r');
  await ui.shows(/▸ fix +queued +second.*\n.*fix +queued +first/);
  ui.type('e');
  await ui.shows('Prompt for fix');
  ui.type('\x18');
  await ui.shows('second, edited');
  ui.type('\r');
  await eventually(
    async () => (await canopy.json(['queue'])).map(({ text }) => text).join() === 'first,second, edited',
  );
  await canopy.run(['type', 'fix', 'n']);
  expect((await agent.logged(4)).slice(2)).toEqual([{ prompt: 'first' }, { prompt: 'second, edited' }]);
});

test.for([
  ['foot', { TERM: 'foot' }, /\x1b\]777;notify;canopy: fix \(repo\) is waiting;Run this command\? ls\x1b\\/],
  [
    'kitty',
    { KITTY_WINDOW_ID: '1' },
    /\x1b\]99;i=(\d+):d=0;canopy: fix .*\x1b\]99;i=\1:p=body;Run this command\? ls\x1b\\/,
  ],
  ['tmux', { TMUX: 'set' }, /\x1bPtmux;\x1b\x1b\]9;canopy: fix .*command\? ls\x1b\x1b\\\x1b\\/],
])('a notification takes the form that %s knows', async ([, env, form], { canopy }) => {
  await canopy.shell('home');
  await canopy.agent('fix');
  await canopy.run(['focus', 'home']);
  const ui = await canopy.open({ env });
  await asks(canopy, 'fix', 'ls');
  await ui.until(() => form.test(ui.output));
});
