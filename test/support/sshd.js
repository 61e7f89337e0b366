// Real OpenSSH servers on loopback, each with throwaway keys and a home of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { BIN, Canopy } from './canopy.js';
import { eventually } from './eventually.js';
import { needsProgram } from './needs.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a program for the length of the test. Returns a function that waits until it has said something. */
export function background(file, args, env) {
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

export function makeKey(context, path, comment, passphrase = '') {
  execFileSync(needsProgram(context, 'ssh-keygen'), [
    '-q',
    '-t',
    'ed25519',
    '-N',
    passphrase,
    '-C',
    comment,
    '-f',
    path,
  ]);
}

/** Starts a server whose logins get this canopy's home and PATH. `env` changes what else they get. */
export async function startSshd(canopy, context, env = {}) {
  const sshd = needsProgram(context, 'sshd');
  const file = (name) => join(canopy.sandbox, name);
  for (const name of ['host-key', 'login-key']) makeKey(context, file(name), name);
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const port = await freePort();
  const { HOME, PATH, LANG, SHELL, GIT_CONFIG_NOSYSTEM } = canopy.env;
  const variables = Object.entries({ HOME, PATH, LANG, SHELL, GIT_CONFIG_NOSYSTEM, ...env });
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${file('host-key')}`,
    `AuthorizedKeysFile ${file('login-key.pub')}`,
    'PidFile none',
    'StrictModes no',
    `UsePAM ${process.getuid() === 0 ? 'yes' : 'no'}`,
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'PermitUserRC no',
    `SetEnv ${variables.map(([name, value]) => `"${name}=${value}"`).join(' ')}`,
  ];
  writeFileSync(file('sshd_config'), `${settings.join('\n')}\n`);
  await background(sshd, ['-D', '-e', '-f', file('sshd_config')], canopy.env)('Server listening');
  return { port, loginKey: file('login-key'), hostKey: readFileSync(file('host-key.pub'), 'utf8') };
}

/** The network between the two machines, which a test can cut, freeze or slow down. */
class Network {
  /** How many bytes have gone each way. */
  bytes = { up: 0, down: 0 };
  /** How many connections have been made. */
  connections = 0;
  /** The delay in each direction. */
  delayMs = 0;
  #sockets = new Set();
  #held;
  #frozen = [];
  #refusing = false;

  async start(target) {
    const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
      this.connections++;
      if (this.#refusing) return near.destroy();
      const far = connect({ port: target, host: '127.0.0.1', noDelay: true, allowHalfOpen: true });
      this.#carry(near, far, 'up');
      this.#carry(far, near, 'down');
    }).listen(0, '127.0.0.1');
    onTestFinished(() => {
      server.close();
      this.kill();
    });
    await once(server, 'listening');
    return server.address().port;
  }

  #carry(from, to, direction) {
    const pass = (step) => {
      if (this.#frozen.includes(direction)) this.#held.push(step);
      else if (this.delayMs) setTimeout(step, this.delayMs);
      else step();
    };
    this.#sockets.add(from);
    from.on('data', (bytes) => {
      this.bytes[direction] += bytes.length;
      pass(() => to.write(bytes));
    });
    from.on('error', () => {}).on('end', () => pass(() => to.end()));
    from.on('close', () => {
      this.#sockets.delete(from);
      pass(() => to.destroySoon());
    });
  }

  /** Ends every connection. New ones work. */
  kill() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Ends every connection, and refuses new ones until `restore`. */
  cut() {
    this.#refusing = true;
    this.kill();
  }

  /** Holds everything back, in both directions or in one, and tells neither end. */
  freeze(...directions) {
    this.#held = [];
    this.#frozen = directions.length > 0 ? directions : ['up', 'down'];
  }

  /** Delivers what was held back, as a real network would. */
  restore() {
    this.#refusing = false;
    this.#frozen = [];
    for (const step of this.#held?.splice(0) ?? []) step();
  }
}

/**
 * Starts another machine, which `laptop` reaches as `name`. It is a Canopy like any other, so `box.shell('one')` or
 * `box.agent('fix')` acts there directly. It also has `network`, and `on`, the words that aim a command at its repository.
 *
 * With `added` false it is only in ssh's config, and with `known` false its host key is not in known_hosts.
 */
export async function startMachine(laptop, context, name, { added = true, known = true, env, sshConfig = '' } = {}) {
  const ssh = needsProgram(context, 'ssh');
  const box = new Canopy();
  const { port, loginKey, hostKey } = await startSshd(box, context, env);
  const network = new Network();
  const nearPort = await network.start(port);
  const [config, knownHosts] = ['ssh_config', 'known_hosts'].map((file) => join(laptop.sandbox, file));
  // ssh finds its config through the password file rather than HOME.
  laptop.install('ssh', `exec ${ssh} -F ${config} "$@"`);
  appendFileSync(knownHosts, known ? `[127.0.0.1]:${nearPort} ${hostKey}` : '');
  const settings = [
    `Host ${name}`,
    sshConfig,
    'HostName 127.0.0.1',
    `Port ${nearPort}`,
    `User ${userInfo().username}`,
    `IdentityFile ${loginKey}`,
    'IdentitiesOnly yes',
    `UserKnownHostsFile ${knownHosts}`,
    'GlobalKnownHostsFile /dev/null',
  ];
  appendFileSync(config, `${settings.join('\n')}\n`);
  if (added) {
    // What `machine add` leaves at each end, without the copying.
    const [list, installed] = [join(laptop.stateDir, 'ssh-machines'), join(box.home, '.local/share/canopy')];
    for (const folder of [list, installed]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(list, `${name}.json`), JSON.stringify({ version: 1, destination: name }));
    writeFileSync(join(installed, 'canopy'), `#!/bin/sh\nexec ${process.execPath} ${BIN} "$@"\n`, { mode: 0o755 });
  }
  return Object.assign(box, { name, network, loginKey, knownHosts, on: ['--on', `${name}:${box.repo.root}`] });
}
