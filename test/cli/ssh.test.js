// Through a real OpenSSH server, on a loopback port and with throwaway keys.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needs, needsProgram } from '../support/needs.js';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function background(file, args, env) {
  const child = spawn(file, args, { env });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  onTestFinished(() => child.kill());
  return (text) =>
    eventually(
      () => output.includes(text),
      () => `${file} never said "${text}":\n${output}`,
    );
}

/** sshd hands each pty to the group `tty`, and gives up if it may not. */
const sshdCanMakePtys = () =>
  process.getuid() === 0 ||
  process.platform !== 'linux' ||
  /^devpts .*\bgid=/m.test(readFileSync('/proc/mounts', 'utf8')) ||
  /\btty\b/.test(execFileSync('id', ['-nG']));

/** Returns a function that logs in, with an ssh agent that holds a key of that name, and runs canopy. */
async function startServer(canopy, context) {
  const [sshd, ssh, keygen, agent, add] = ['sshd', 'ssh', 'ssh-keygen', 'ssh-agent', 'ssh-add'].map((name) =>
    needsProgram(context, name),
  );
  needs(context, sshdCanMakePtys(), 'the group tty, as /dev/pts is mounted without it');
  const file = (name) => join(canopy.sandbox, name);
  const makeKey = (name) => execFileSync(keygen, ['-q', '-t', 'ed25519', '-N', '', '-C', name, '-f', file(name)]);
  for (const name of ['host-key', 'login-key']) makeKey(name);
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const port = await freePort();
  const { HOME, PATH, LANG, GIT_CONFIG_NOSYSTEM } = canopy.env;
  const settings = {
    ListenAddress: `127.0.0.1:${port}`,
    HostKey: file('host-key'),
    AuthorizedKeysFile: file('login-key.pub'),
    PidFile: 'none',
    StrictModes: 'no',
    UsePAM: process.getuid() === 0 ? 'yes' : 'no',
    PasswordAuthentication: 'no',
    PermitUserRC: 'no',
    SetEnv: `HOME=${HOME} LANG=${LANG} GIT_CONFIG_NOSYSTEM=${GIT_CONFIG_NOSYSTEM}`,
  };
  writeFileSync(
    file('sshd_config'),
    Object.entries(settings)
      .map((setting) => `${setting.join(' ')}\n`)
      .join(''),
  );
  await background(sshd, ['-D', '-e', '-f', file('sshd_config')], canopy.env)('Server listening');

  return async (keyName) => {
    const env = { ...canopy.env, SSH_AUTH_SOCK: file(`${keyName}.agent`) };
    makeKey(keyName);
    await background(agent, ['-D', '-a', env.SSH_AUTH_SOCK], env)('Agent pid');
    execFileSync(add, ['-q', file(keyName)], { env });
    const options = ['StrictHostKeyChecking=no', 'UserKnownHostsFile=/dev/null', 'IdentitiesOnly=yes'].flatMap(
      (option) => ['-o', option],
    );
    const login = [
      '-F',
      '/dev/null',
      '-tAq',
      '-p',
      `${port}`,
      '-i',
      file('login-key'),
      ...options,
      `${userInfo().username}@127.0.0.1`,
    ];
    const ui = canopy.terminal(ssh, [...login, `cd ${canopy.repo.root} && PATH=${PATH} SHELL=/bin/bash canopy`], {
      env,
      cols: 160,
      rows: 40,
    });
    await ui.shows('? help');
    return ui;
  };
}

test('three agents over ssh are still running after the connection is killed, and panes reach the new ssh agent', async ({
  canopy,
  skip,
}) => {
  const logIn = await startServer(canopy, { skip });
  const ui = await logIn('first-laptop');
  ui.type('ssh-add -l | cut -d " " -f 3\r');
  await ui.tileShows('shell', 'first-laptop');
  const release = join(canopy.sandbox, 'release');
  for (const [name, prompt] of [
    ['cart', 'write cart.txt hello-cart'],
    ['tax', `hold ${release}`],
    ['docs', 'run echo approved'],
  ]) {
    ui.prefix('a');
    await ui.shows('New agent');
    ui.paste(prompt);
    ui.type(`\t\t${name}\r`);
    await ui.tileShows(name, 'You:');
  }
  await ui.until(() => /cart +\+1 -0.*tax.*working.*docs.*waiting.*Run this/s.test(ui.sidebar));
  ui.type('y');
  writeFileSync(release, '');
  for (const name of ['cart', 'tax', 'docs']) await canopy.reaches(name, 'idle');
  ui.prefix('bone line to all\r');
  for (const name of ['cart', 'tax', 'docs']) await ui.tileShows(name, 'Finished: one line to all');
  ui.prefix('b');
  ui.prefix('q1');
  ui.prefix('r');
  await ui.until(() => !ui.tile('tax') && ui.text.includes('hello-cart'), "cart's diff");

  const running = async () => (await canopy.json(['ls'])).map(({ name, pid }) => `${name} ${pid}`);
  const before = await running();
  await ui.kill();
  const again = await logIn('second-laptop');
  for (const name of ['cart', 'tax', 'docs']) await again.tileShows(name, 'Finished: one line to all');
  expect(await running()).toEqual(before);
  again.prefix('q0ssh-add -l | cut -d " " -f 3\r');
  await again.tileShows('shell', 'second-laptop');
});
