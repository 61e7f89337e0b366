// Through a real OpenSSH server, on a loopback port and with throwaway keys.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { needs, needsProgram } from '../support/needs.js';
import { background, makeKey, startSshd } from '../support/sshd.js';

/** sshd hands each pty to the group `tty`, and gives up if it may not. */
const sshdCanMakePtys = () =>
  process.getuid() === 0 ||
  process.platform !== 'linux' ||
  /^devpts .*\bgid=/m.test(readFileSync('/proc/mounts', 'utf8')) ||
  /\btty\b/.test(execFileSync('id', ['-nG']));

/** Returns a function that logs in, with an ssh agent that holds a key of that name, and runs canopy. */
async function startServer(canopy, context) {
  const [ssh, agent, add] = ['ssh', 'ssh-agent', 'ssh-add'].map((name) => needsProgram(context, name));
  needs(context, sshdCanMakePtys(), 'the group tty, as /dev/pts is mounted without it');
  const file = (name) => join(canopy.sandbox, name);
  const { port, loginKey } = await startSshd(canopy, context);

  return async (keyName) => {
    const env = { ...canopy.env, SSH_AUTH_SOCK: file(`${keyName}.agent`) };
    makeKey(context, file(keyName), keyName);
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
      loginKey,
      ...options,
      `${userInfo().username}@127.0.0.1`,
    ];
    const ui = canopy.terminal(
      ssh,
      [...login, `cd ${canopy.repo.root} && PATH=${canopy.env.PATH} SHELL=/bin/bash canopy`],
      {
        env,
        cols: 160,
        rows: 40,
      },
    );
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
  await ui.until(() => /cart +\+1 -0.*tax.*working.*docs.*waiting.*echo approved/s.test(ui.sidebar));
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
