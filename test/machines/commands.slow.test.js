// The CLI on other machines, through real sshd servers.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { version } from '../../package.json';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { background, freePort, startMachine } from '../support/sshd.js';

const json = async (canopy, words, options) => JSON.parse(await canopy.run([...words, '--json'], options));

/** A PATH with the basic tools, and without Node or canopy. */
function barePath(canopy, ...more) {
  const folder = join(canopy.sandbox, `bare${more.length}`);
  mkdirSync(folder);
  for (const name of ['sh', 'grep', 'rm', 'mv', 'chmod', 'mkdir', 'ln', 'ls', 'tail', 'id', ...more])
    symlinkSync(['/usr/bin', '/bin'].map((at) => join(at, name)).find(existsSync), join(folder, name));
  return folder;
}

test('machine add lets ssh ask about the host key, finds the Node of a noisy login shell, and copies this version', async ({
  canopy,
  skip,
}) => {
  const PATH = barePath(canopy, 'git');
  const box = await startMachine(canopy, { skip }, 'box', { added: false, known: false, env: { PATH } });
  const nvm = join(box.home, 'nvm');
  mkdirSync(nvm);
  symlinkSync(process.execPath, join(nvm, 'node'));
  writeFileSync(join(box.home, '.bashrc'), 'printf "Welcome\\0 to \\033[1mbox"; echo and to stderr >&2\n');
  const profile = `echo motd; PATH=${PATH}; export FROM_PROFILE=yes; case $- in *i*) PATH=$PATH:${nvm}:/usr/bin;; esac\n`;
  writeFileSync(join(box.home, '.bash_profile'), profile);

  const unattended = await canopy.attempt(['machine', 'add', 'box', '--yes']);
  expect(unattended).toMatchObject({ code: 1, stderr: expect.stringContaining('Host key verification failed') });
  expect(readFileSync(box.knownHosts, 'utf8')).toBe('');

  const ui = canopy.terminal('bash', ['-c', 'canopy machine add box; echo ended $?; cat'], { cols: 200 });
  await ui.shows('continue connecting');
  ui.type('yes\r');
  await ui.shows(`Copy canopy ${version} to ${box.home}/.local/share/canopy on box?`);
  ui.type('y\r');
  await ui.shows('ended 0');
  expect(ui.text).toContain('Added box');
  expect(box.network.connections).toBe(2);
  expect(existsSync(join(box.home, '.local/bin/canopy'))).toBe(true);
  expect(await json(canopy, ['machine', 'ls'])).toMatchObject([
    { name: 'box', destination: 'box', connected: true, version },
  ]);

  const script = 'echo "[$FROM_PROFILE,$LAPTOP_ONLY,$SSH_AUTH_SOCK]"; exec cat';
  await canopy.run([...box.on, 'new', 'one', '--no-worktree', '--', 'sh', '-c', script], {
    env: { LAPTOP_ONLY: 'secret', SSH_AUTH_SOCK: join(canopy.sandbox, 'agent') },
  });
  await box.captured('one', '[yes,,]');
  expect(await json(canopy, ['machine', 'add', 'box'])).toMatchObject({ installed: null, restarted: false });

  // A copy that has been damaged is replaced, and the host is restarted from the new one.
  const versions = join(box.home, '.local/share/canopy/versions');
  const [{ pid }, host] = [await box.pane('one'), await box.hostPid()];
  renameSync(join(versions, readdirSync(versions)[0], 'node_modules'), join(box.sandbox, 'moved'));
  expect(await json(canopy, ['machine', 'add', 'box', '--yes'])).toMatchObject({ restarted: true });
  expect(await box.hostPid()).not.toBe(host);

  await canopy.run(['machine', 'rm', 'box']);
  expect(await json(canopy, ['machine', 'ls'])).toEqual([]);
  expect(await box.pane('one')).toMatchObject({ pid });
}, 240_000);

test('machine add names what is missing, and copies nothing unasked', async ({ canopy, skip }) => {
  const PATH = barePath(canopy);
  const box = await startMachine(canopy, { skip }, 'box', { added: false, env: { PATH } });
  const add = async (...words) => (await canopy.attempt(['machine', 'add', ...words])).stderr;
  writeFileSync(join(box.home, '.bash_profile'), `PATH=${PATH}\n`);
  expect(await add('box')).toMatch(/box has no Node.*\nbox has no git/);
  symlinkSync(process.execPath, join(PATH, 'node'));
  symlinkSync('/usr/bin/git', join(PATH, 'git'));
  expect(await add('box')).toContain('Add --yes');
  expect(existsSync(join(box.home, '.local'))).toBe(false);
  writeFileSync(join(box.home, '.local'), '');
  expect(await add('box', '--yes')).toMatch(/Could not install canopy in .*ENOTDIR/);
  expect(await add('--', 'box', '-oProxyCommand=true')).toContain('is no ssh destination');
  expect(await json(canopy, ['machine', 'ls'])).toEqual([]);
}, 120_000);

test('commands act on two machines and this one, with stdin, files, exit codes and JSON', async ({ canopy, skip }) => {
  const [box, gpu] = [await startMachine(canopy, { skip }, 'box'), await startMachine(canopy, { skip }, 'gpu')];
  await Promise.all([canopy.shell('here'), box.shell('one'), gpu.shell('two')]);
  const places = (panes) => panes.map(({ name, machine }) => `${machine}:${name}`);
  expect(places(await json(canopy, ['ls', '--all']))).toEqual(['null:here', 'box:one', 'gpu:two']);

  await canopy.run([...box.on, 'send', 'one'], { input: 'echo from-$((1 + 1))\n' });
  await box.captured('one', 'from-2');
  writeFileSync(join(canopy.repo.root, 'note.txt'), 'only on the laptop\n');
  await canopy.run(['--on=box:../repo', 'send', 'one', 'cat', '--file', 'note.txt']);
  await box.captured('one', /only on the laptop\n\$$/m);
  expect(await canopy.run([...box.on, 'capture', 'one'])).toBe(await box.run(['capture', 'one']));

  const several = await canopy.attempt([...box.on, 'wait', 'one', '--state', 'exited', '--timeout', '0.1']);
  expect(several).toMatchObject({ code: 1, stderr: expect.stringContaining('Timed out') });
  expect(await canopy.attempt(['--on'])).toMatchObject({ code: 2 });
  expect((await canopy.attempt(['ls', '--on', 'box'])).stderr).toContain('--on goes before the command');
  expect((await canopy.attempt(['--on', 'bax', 'ls'])).stderr).toContain('Did you mean "box"?');
  expect((await canopy.attempt(['--on', 'box:nowhere', 'ls'])).stderr).toContain(`${box.home}/nowhere does not exist`);
  expect(await json(canopy, [...box.on, 'status'])).toMatchObject({ pid: await box.hostPid() });

  const asAgent = { env: { CANOPY_TICKET: 'agent-1' } };
  expect(await canopy.attempt([...box.on, 'close', 'one'], asAgent)).toMatchObject({ code: 1 });

  gpu.network.cut();
  const partial = await canopy.attempt(['ls', '--all', '--json']);
  expect(places(JSON.parse(partial.stdout))).toEqual(['null:here', 'box:one']);
  expect(partial).toMatchObject({ code: 0, stderr: expect.stringContaining('Left out gpu') });
  expect((await json(canopy, ['machine', 'ls'])).map(({ connected }) => connected)).toEqual([true, false]);
  await canopy.run([...box.on, 'stop']);
  expect(await box.json(['status'])).toMatchObject({ running: false });
  expect(await canopy.json(['status'])).toMatchObject({ running: true });
}, 240_000);

test('a hook on another machine prompts on this terminal, and cannot set its title', async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const hook = 'printf "\\033]2;taken\\007Ticket? " >/dev/tty; read ticket </dev/tty; echo "$ticket" >>"$1"';
  writeFileSync(join(box.repo.root, '.git/hooks/commit-msg'), `#!/bin/sh\n${hook}\n`, { mode: 0o755 });
  const { files } = await box.agent('fix');
  files.write({ 'new.txt': 'new\n' });
  await canopy.run([...box.on, 'trust', '--yes']);
  expect(await canopy.run([...box.on, 'diff', 'fix'])).toContain('+new');

  const ui = canopy.terminal('bash', [
    '-c',
    'canopy "$@"; echo ended $?; cat',
    '-',
    ...box.on,
    'commit',
    'fix',
    '-m',
    'Add',
  ]);
  const titles = [];
  ui.terminal.onTitleChange((title) => titles.push(title));
  await ui.shows('Ticket?');
  ui.type('T-12\r');
  await ui.shows('ended 0');
  expect(files.git('log', '-1', '--format=%B')).toContain('T-12');
  expect(titles).toEqual([]);

  // Each of these replies has a check of its own, which a real host must pass.
  const commands = ['worktrees', 'checkpoint fix', 'checkpoints fix', 'log', 'ps', 'explain fix', 'compare', 'tabs'];
  for (const command of [
    ...commands,
    'comment fix new.txt:1 why',
    'show fix new.txt',
    'conflicts',
    'merge fix --no-verify',
  ])
    expect(await json(canopy, [...box.on, ...command.split(' ')])).toBeTruthy();
  expect(box.repo.read('new.txt')).toBe('new\n');
}, 240_000);

test("forward brings a pane's port to localhost, and again after the link has dropped", async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const port = await freePort();
  appendFileSync(
    join(box.repo.root, 'server.cjs'),
    `require('http').createServer((_, reply) => reply.end('from box')).listen(${port}, '127.0.0.1')`,
  );
  await box.shell('web', 'node server.cjs');
  await eventually(async () => (await box.pane('web')).ports.includes(port));

  const child = spawn(process.execPath, [BIN, 'forward', 'web', '--json'], { env: canopy.env });
  onTestFinished(() => child.kill());
  const forward = JSON.parse((await once(child.stdout, 'data'))[0]);
  // Both machines share one loopback here, so the port is taken and the next free one is used.
  expect(forward).toMatchObject({ machine: 'box', pane: 'web', port });
  expect(forward.localPort).not.toBe(port);
  const get = () =>
    fetch(`http://127.0.0.1:${forward.localPort}`).then(
      (reply) => reply.text(),
      () => undefined,
    );
  expect(await get()).toBe('from box');
  box.network.kill();
  await eventually(async () => (await get()) === 'from box');
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
  await eventually(async () => (await get()) === undefined);
}, 120_000);

test("ssh's own config decides on the agent and on sharing a connection", async ({ canopy, skip }) => {
  const shared = `ForwardAgent yes\nControlMaster auto\nControlPersist 60\nControlPath ${canopy.sandbox}/shared`;
  const plain = await startMachine(canopy, { skip }, 'plain', { sshConfig: 'RemoteCommand top\nRequestTTY force' });
  const box = await startMachine(canopy, { skip }, 'box', { sshConfig: shared });
  canopy.env.SSH_AUTH_SOCK = join(canopy.sandbox, 'agent');
  await background('ssh-agent', ['-D', '-a', canopy.env.SSH_AUTH_SOCK], canopy.env)('Agent pid');
  for (const machine of [plain, box])
    await canopy.run([...machine.on, 'new', 'one', '--no-worktree', '--', 'sh', '-c', 'echo "[$SSH_AUTH_SOCK]"; cat']);
  await plain.captured('one', '[]');
  await box.captured('one', 'ssh-agent]');

  const localPort = await freePort();
  const words = ['forward', 'box:one', `${await freePort()}`, '--local', `${localPort}`];
  const child = spawn(process.execPath, [BIN, ...words], { env: canopy.env });
  onTestFinished(() => child.kill());
  await once(child.stdout, 'data');
  expect((await canopy.attempt(words)).stderr).toContain(`Port ${localPort} cannot be opened`);
  child.kill();
  await once(child, 'exit');
  // The shared connection is still up, and has let go of the port.
  await once(createServer().listen(localPort, '127.0.0.1').unref(), 'listening');
  execFileSync(join(canopy.bin, 'ssh'), ['-O', 'check', 'box'], { stdio: 'ignore' });
  expect(box.network.connections).toBe(1);
});
