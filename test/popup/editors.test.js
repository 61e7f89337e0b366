import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { HostClient } from '../../src/client/host-client.ts';
import { PROTOCOL } from '../../src/protocol/wire.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';

async function compose(canopy, env, options) {
  const ui = await canopy.open({ shells: 1, env, ...options });
  ui.prefix('e');
  await ui.shows('Prompt for');
  return ui;
}

async function clientOf(canopy, env) {
  const socket = connect(join(canopy.stateDir, 'host.sock'));
  onTestFinished(() => void socket.destroy());
  const client = new HostClient(socket);
  await client.request('hello', { protocol: PROTOCOL, cwd: canopy.repo.root, env: { ...canopy.env, ...env } });
  return client;
}

test('vim gets the whole window and what is typed ahead, follows a resize, and hands its text back', async ({
  canopy,
  skip,
}) => {
  const ui = await compose(canopy, { EDITOR: `${needsProgram({ skip }, 'vim')} --clean` }, { cols: 80, rows: 24 });
  ui.type('first\x18A second');
  await ui.until(() => ui.lines[0] === 'first second' && ui.lines[21] === '~', 'vim in the whole window');
  ui.resize(100, 30);
  await ui.until(() => ui.lines[27] === '~', 'a taller vim');
  ui.paste(' third');
  await ui.until(() => ui.lines[0] === 'first second third' && ui.lines[28].includes('INSERT'), 'the pasted text');
  // Vim throws away what is typed ahead when it gets Ctrl+C.
  ui.type('\x03');
  await ui.until(() => !ui.lines[28].includes('INSERT'), 'normal mode');
  ui.type(':wq\r');
  await ui.shows(/Prompt for[\s\S]*first second third/);
  expect(readdirSync(join(canopy.stateDir, 'drafts'))).toEqual([]);
});

test('an editor outlasts a dropped connection and a detach, and its draft is kept', async ({ canopy, skip }) => {
  const ui = await compose(canopy, { EDITOR: `${needsProgram({ skip }, 'vim')} --clean` }, { cols: 80, rows: 24 });
  ui.type('first\x18A second');
  await ui.until(() => ui.lines[0] === 'first second', 'vim');
  await ui.kill();
  const next = await canopy.open();
  await next.until(() => next.lines[0] === 'first second', 'vim again');
  next.type(' third');
  await next.until(() => next.lines[0] === 'first second third', 'more text');
  next.prefix('d');
  await next.exited;
  await canopy.run(['restart-host']);
  const last = await canopy.open();
  await last.until(() => last.lines[0] === 'first second third', 'vim again');
  last.type('\x0f:wq\r');
  await last.shows('The text that you were editing is kept in');
  const drafts = join(canopy.stateDir, 'drafts');
  expect(readFileSync(join(drafts, readdirSync(drafts)[0], 'prompt.md'), 'utf8')).toBe('first second third\n');
});

test('a client whose link hangs does not keep its editor from the next, nor take the text with it', async ({
  canopy,
}) => {
  canopy.install('edit', 'echo editing; read -r line; echo " $line" >>"$1"');
  const ui = await compose(canopy, { EDITOR: 'edit' });
  ui.type('typed\x18');
  await ui.shows('editing');
  process.kill(ui.process.pid, 'SIGSTOP');
  const next = await canopy.open();
  await next.shows('editing');
  next.type('more\r');
  await next.shows('The text that you were editing is kept in');
  await next.until(() => !next.statusLine.includes('EDITOR'), 'the panes');
  const drafts = join(canopy.stateDir, 'drafts');
  expect(readFileSync(join(drafts, readdirSync(drafts)[0], 'prompt.md'), 'utf8')).toBe('typed more\n');
});

test("a second client can put the first one's editor away, and the first still gets its text", async ({ canopy }) => {
  canopy.install('edit', 'echo editing; read -r line; echo " $line" >>"$1"');
  const ui = await compose(canopy, { EDITOR: 'edit' });
  ui.type('typed\x18');
  await ui.shows('editing');
  ui.prefix('c');
  await ui.shows('Finish the editor first');
  const second = await canopy.open();
  await second.shows('editing');
  second.prefix('cecho $((6 * 7))x\r');
  await second.shows('42x');
  ui.type('more\r');
  await ui.shows(/Prompt for[\s\S]*typed more/);
  expect(readdirSync(join(canopy.stateDir, 'drafts'))).toEqual([]);
});

test('a worktree is not removed from under an editor', async ({ canopy }) => {
  canopy.install('edit', 'read -r line');
  await canopy.agent('fix');
  const owner = await clientOf(canopy, { EDITOR: 'edit' });
  await owner.request('client.attach', { size: { cols: 80, rows: 24 } });
  const opened = new Promise((resolve) => owner.on('popupOpened', resolve));
  const edited = owner.request('editor.file', { worktree: 'fix', path: 'README.md' });
  const { id } = await opened;
  expect((await canopy.attempt(['rm', 'fix', '--force'])).stderr).toContain('README.md is open in an editor');
  await owner.request('popup.write', { id, base64: btoa('\r') });
  await edited;
  await canopy.run(['rm', 'fix']);
});

test('a stop hangs up on an editor, and keeps its draft and its recovery file', async ({ canopy }) => {
  // Its input ends a moment before the hang-up reaches it.
  canopy.install('edit', `trap 'echo unsaved >"$1.save"; exit' HUP; echo " saved" >>"$1"; echo editing; read; sleep 5`);
  const ui = await compose(canopy, { EDITOR: 'edit' });
  ui.type('typed\x18');
  await ui.shows('editing');
  await ui.kill();
  const { stderr } = await canopy.attempt(['stop']);
  const drafts = join(canopy.stateDir, 'drafts');
  const folder = join(drafts, readdirSync(drafts)[0]);
  expect(stderr).toContain(join(folder, 'prompt.md'));
  await eventually(() => readdirSync(folder).includes('prompt.md.save'));
  expect(readFileSync(join(folder, 'prompt.md'), 'utf8')).toBe('typed saved\n');
});

test('an editor keeps its unsaved text and the keys through crashes of the host', async ({ canopy, skip }) => {
  const ui = await compose(canopy, { EDITOR: `${needsProgram({ skip }, 'vim')} --clean` }, { cols: 80, rows: 24 });
  ui.type('first\x18A second');
  await ui.until(() => ui.lines[0] === 'first second', 'vim');
  await canopy.crashHost();
  const keeper = await canopy.keeperPid();
  process.kill(keeper, 'SIGSTOP');
  process.kill(await canopy.hostPid(), 'SIGKILL');
  await ui.shows('RECONNECTING');
  ui.resize(100, 30);
  process.kill(keeper, 'SIGCONT');
  await ui.until(() => ui.lines[27]?.startsWith('~') && ui.lines[0] === 'first second', 'a taller vim');
  ui.type(' third\x0f:wq\r');
  await ui.shows(/Prompt for[\s\S]*first second third/);
  expect(readdirSync(join(canopy.stateDir, 'drafts'))).toEqual([]);
});

test('what an editor saved before it was killed is kept', async ({ canopy }) => {
  canopy.install('edit', 'echo "an hour of work" >"$1"; kill -9 $$');
  const ui = await compose(canopy, { EDITOR: 'edit' });
  ui.type('my words\x18');
  await ui.shows('The editor "edit" failed');
  const drafts = join(canopy.stateDir, 'drafts');
  const [folder] = readdirSync(drafts);
  const [name] = readdirSync(join(drafts, folder));
  expect(readFileSync(join(drafts, folder, name), 'utf8')).toBe('an hour of work\n');
  await ui.shows('is kept in');
});

test('an editor that is missing is named, and the text stays as it was', async ({ canopy }) => {
  const ui = await compose(canopy, { EDITOR: 'no-such-editor' });
  ui.type('my words\x18');
  await ui.shows('The editor "no-such-editor" was not found');
  await ui.shows('my words');
});

test('a client that is not shown a popup cannot type into it, and an agent may open none', async ({ canopy }) => {
  canopy.install('edit', 'read -r line; echo "$line" >"$1"');
  const agent = await canopy.agent('fix');
  const owner = await clientOf(canopy, { EDITOR: 'edit' });
  await owner.request('client.attach', { size: { cols: 80, rows: 24 } });
  const opened = new Promise((resolve) => owner.on('popupOpened', resolve));
  const edited = owner.request('editor.text', { name: 'a.txt', text: '' });
  const { id } = await opened;
  const other = await clientOf(canopy);
  await expect(other.request('popup.write', { id, base64: btoa('theirs\r') })).rejects.toThrow('another client');
  await owner.request('popup.write', { id, base64: btoa('mine\r') });
  expect(await edited).toBe('mine\n');
  await expect(owner.request('editor.text', { name: '../a.txt', text: '' })).rejects.toThrow('plain file name');

  const asAgent = await clientOf(canopy, { CANOPY_TICKET: 'agent-that-has-ended' });
  await expect(asAgent.request('editor.file', { worktree: agent.name, path: 'README.md' })).rejects.toThrow(
    'no rights',
  );
});
