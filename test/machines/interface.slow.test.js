import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { freePort, startMachine } from '../support/sshd.js';
import { KEYS } from '../support/ui.js';

const openOn = (canopy, box, options) => canopy.terminal(process.execPath, [BIN, ...box.on], options);

test("--on opens a remote project with this machine's keys and looks, and bound commands run there", async ({
  canopy,
  skip,
}) => {
  const box = await startMachine(canopy, { skip }, 'box');
  canopy.configure(
    'prefix = "C-a"\nfirst_tab = 1\n[sidebar]\nside = "right"\n[bind]\ng = "popup -- sh -c \'echo in $HOME; cat\'"\nS = "new made --no-worktree"',
  );
  box.configure('prefix = "C-x"\nfirst_tab = 5\n[bind]\ng = "new theirs"');
  await Promise.all([canopy.shell('home'), box.shell('there')]);
  const ui = openOn(canopy, box, { cols: 140 });
  await ui.hasFocusOn('there');
  await ui.until(() => /1:there.*@box/.test(ui.statusLine) && ui.text.includes('local:'));
  expect(ui.tile('there').inside.x).toBe(1);
  ui.type('\x01S');
  await ui.hasFocusOn('made');
  expect(await canopy.pane('made')).toBeUndefined();

  // A popup stays with its machine while another is shown.
  ui.type('\x01g');
  await ui.shows(`in ${box.home}`);
  ui.type('\x01slocal:\r');
  await ui.hasFocusOn('home');
  expect(ui.text).not.toContain(`in ${box.home}`);
  ui.type('\x01sbox:\rstill here');
  await ui.shows(/in \/.*still here/s);
  ui.type('\r\x04\x01d');
  await ui.shows('Detached from box:');
  expect((await box.json(['ls'])).map(({ name }) => name)).toEqual(['there', 'made']);
});

test('a new agent starts on the chosen machine, gets a dropped image, and is reviewed', async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  await Promise.all([canopy.shell('home'), box.shell('there')]);
  const ui = await canopy.open();
  await ui.shows(`box:${basename(box.repo.root)}`);
  ui.prefix('a');
  await ui.shows(/Machine +\[local \(\S+ free\)\] +box \(\S+ free\)/);
  ui.type(`write far.txt afar${KEYS.up}${KEYS.up}${KEYS.right}`);
  await ui.shows(/\[box .*\n.*Project +\//);
  ui.type('\r');
  await ui.until(() => ui.statusLine.includes('@box') && ui.focused.name === 'write-far-txt');
  const { cwd } = await box.pane('write-far-txt');
  await eventually(() => readFileSync(join(cwd, 'far.txt'), 'utf8').includes('afar'));
  await box.reaches('write-far-txt', 'idle');

  const image = join(canopy.home, 'my shot.png');
  writeFileSync(image, Buffer.from([0x89, 0x50, 0, 255]));
  ui.paste(`${image.replace(' ', '\\ ')} `);
  await ui.until(() => /my_shot\.png/.test(ui.focused.text));
  const folder = join(cwd, '.canopy-attachments');
  const uploaded = readdirSync(folder, { recursive: true }).find((name) => name.endsWith('shot.png'));
  expect(readFileSync(join(folder, uploaded))).toEqual(readFileSync(image));
  expect(ui.focused.text).not.toContain(canopy.home);
  ui.prefix('r');
  await ui.shows(/far\.txt.*afar/s);
});

test('one key forwards a port, which comes back with the link', async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const port = await freePort();
  const server = `require("http").createServer((_, r) => r.end("hello")).listen(${port}, "127.0.0.1", () => console.log("up"))`;
  await box.shell('web', `exec node -e '${server}'`);
  const ui = openOn(canopy, box);
  await ui.tileShows('web', 'up');
  await ui.shows('? help');
  ui.prefix('u');
  const [, url] = await ui.until(() => /is at (http:\/\/localhost:\d+)/.exec(ui.text));
  const get = () => fetch(url).then((response) => response.text(), String);
  expect(await get()).toBe('hello');
  box.network.kill();
  await ui.shows('Reconnected to box');
  await eventually(async () => (await get()) === 'hello');
  ui.prefix('u');
  await ui.shows(/Ports of web.*stop/s);
  ui.type('\r');
  await eventually(async () => (await get()) !== 'hello');
});

test('a lost or frozen machine is greyed and drops keys, and the others do not wait', async ({ canopy, skip }) => {
  const [box, lab] = [await startMachine(canopy, { skip }, 'box'), await startMachine(canopy, { skip }, 'lab')];
  const [far, near, other] = await Promise.all([box.recorder('far'), canopy.recorder('near'), lab.recorder('other')]);
  const ui = openOn(canopy, box);
  await ui.shows(/local:.*lab:/s);
  ui.type('a');
  await far.got('a');
  box.network.cut();
  await ui.until(() => ui.statusLine.includes('UNREACHABLE'));
  const { x, y } = ui.locate('ready');
  expect(ui.terminal.buffer.active.getLine(y).getCell(x).isDim()).toBeTruthy();
  ui.type('xyz');
  await ui.until(() => ui.statusLine.includes('3 keys dropped'));
  box.network.restore();
  await ui.shows('Reconnected to box. Dropped 3 keys');
  ui.type('b');
  await far.got('ab');

  box.network.freeze();
  ui.prefix('slab:\rc');
  await other.got('c');
  // Keys for a machine that never comes on screen go nowhere.
  ui.prefix('sbox:\rlost');
  await ui.until(() => ui.statusLine.includes('BUSY'));
  ui.prefix('slocal:\rd');
  await near.got('d');
  await ui.until(() => /box:\S* +unreachable/.test(ui.sidebar));
  ui.prefix('H');
  await ui.shows('box has stopped answering');
  box.network.restore();
  await ui.shows(/box +● connected/);
  ui.type('\re');
  await far.got('abe');
  expect([near.input(), other.input()]).toEqual(['d', 'c']);
});

test("a remote pane gets neither this machine's clipboard, nor its files, nor a link to them", async ({
  canopy,
  skip,
}) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const secret = join(canopy.home, 'private.png');
  writeFileSync(secret, 'private');
  const print = await box.printer('talker');
  const { cwd } = await box.agent('asker');
  await box.run(['focus', 'asker']);
  const ui = openOn(canopy, box, { cols: 200 });
  await ui.shows('? help');
  const link = (url, text) => `\x1b]8;;${url}\x1b\\${text}\x1b]8;;\x1b\\`;
  await print(`${link(`file://${secret}`, 'one')} ${link('https://example.invalid/', 'two')}`);
  await print(`\x1b]52;c;${btoa(secret)}\x07`);
  await ui.shows('C-b Y puts that on your clipboard');
  await ui.tileShows('talker', 'one two');
  expect(ui.output).toContain('\x1b]8;;https://example.invalid/');
  expect(ui.output).not.toContain('\x1b]8;;file:');
  expect(ui.clipboard).toBeUndefined();

  ui.prefix(']');
  ui.prefix('Y');
  await ui.until(() => ui.clipboard === secret);
  ui.paste(secret);
  ui.type('!');
  await ui.tileShows('asker', 'private.png!');
  expect(readdirSync(cwd)).not.toContain('.canopy-attachments');
});
