// Other machines for a session: each is a home with a real sshd, behind a link that delays and counts what passes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { medianOf } from './measure/statistics.js';
import { newSession } from './session.js';

export const ROUND_TRIP_MS = 100;

function program(name) {
  const folders = [...process.env.PATH.split(delimiter), '/usr/sbin'];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} is not installed`);
  return path;
}

/** Listens on loopback, and serves each connection with an sshd of its own, which ends with it. */
async function startLink(box, config) {
  const link = { bytesDown: 0 };
  const listen = async (serve) => {
    const server = createServer({ noDelay: true, pauseOnConnect: true }, serve).listen(0, '127.0.0.1');
    await once(server.unref(), 'listening');
    return server.address().port;
  };
  const inner = await listen((socket) => {
    spawn(program('sshd'), ['-i', '-f', config], { stdio: [socket, socket, 'ignore'], env: box.env }).unref();
    socket.destroy();
  });
  const carry = (from, to) => {
    from.on('data', (bytes) => setTimeout(() => to.write(bytes), ROUND_TRIP_MS / 2));
    from.on('error', () => {}).on('close', () => setTimeout(() => to.destroy(), ROUND_TRIP_MS / 2));
  };
  link.port = await listen((near) => {
    const far = connect({ port: inner, host: '127.0.0.1', noDelay: true });
    far.on('data', (bytes) => (link.bytesDown += bytes.length));
    carry(near.resume(), far);
    carry(far, near);
  });
  return link;
}

/** Returns a session that `laptop` can reach as `name` once `add` has been called. Its `link` counts the bytes from it. */
export async function startMachine(laptop, directory, name) {
  const box = newSession(laptop.multiplexer, directory);
  const file = (base) => join(box.home, base);
  for (const key of ['host-key', 'login-key'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  const isRoot = process.getuid() === 0;
  if (isRoot) mkdirSync('/run/sshd', { recursive: true });
  const variables = Object.entries(box.env).map(([variable, value]) => `"${variable}=${value}"`);
  writeFileSync(
    file('sshd_config'),
    `HostKey ${file('host-key')}\nAuthorizedKeysFile ${file('login-key.pub')}\nStrictModes no\nPermitUserRC no\n` +
      `UsePAM ${isRoot ? 'yes' : 'no'}\nSetEnv ${variables.join(' ')}\n`,
  );
  const link = await startLink(box, file('sshd_config'));
  mkdirSync(file('.local/share/canopy'), { recursive: true });
  const launcher = `#!/bin/sh\nPATH='${box.env.PATH}' exec '${box.multiplexer.command}' "$@"\n`;
  writeFileSync(file('.local/share/canopy/canopy'), launcher, { mode: 0o755 });

  const hostKey = execFileSync('ssh-keygen', ['-y', '-f', file('host-key')]);
  writeFileSync(file('known_hosts'), `[127.0.0.1]:${link.port} ${hostKey}`);
  const config = join(laptop.home, 'ssh_config');
  appendFileSync(
    config,
    `Host ${name}\nHostName 127.0.0.1\nPort ${link.port}\nIdentityFile ${file('login-key')}\nIdentitiesOnly yes\n` +
      `UserKnownHostsFile ${file('known_hosts')}\n`,
  );
  return Object.assign(box, {
    name,
    link,
    /** What `machine add` leaves, without the copying. */
    add() {
      const list = join(laptop.home, '.local/state/canopy/ssh-machines');
      mkdirSync(list, { recursive: true });
      writeFileSync(join(list, `${name}.json`), JSON.stringify({ version: 1, destination: name }));
    },
    /** The median time in which a byte comes back from `cat` over plain ssh. */
    async roundTripMs() {
      const ssh = spawn(program('ssh'), ['-F', config, name, 'cat']);
      const ping = async () => {
        const sentAt = performance.now();
        ssh.stdin.write('.');
        await once(ssh.stdout, 'data', { signal: AbortSignal.timeout(30_000) });
        return performance.now() - sentAt;
      };
      return ping()
        .then(() => medianOf(15, ping))
        .finally(() => ssh.kill());
    },
  });
}

/** Attaches again with an `ssh` that reads the session's config, as the real one ignores HOME, and shows `boxes`. */
export async function attachWith(laptop, boxes) {
  const bin = join(laptop.home, 'bin');
  mkdirSync(bin);
  const wrapper = `#!/bin/sh\nexec ${program('ssh')} -F ${join(laptop.home, 'ssh_config')} "$@"\n`;
  writeFileSync(join(bin, 'ssh'), wrapper, { mode: 0o755 });
  laptop.env.PATH = bin + delimiter + laptop.env.PATH;
  for (const box of boxes) box.add();
  laptop.terminal.close();
  await laptop.attach().shows(...boxes.map(({ name }) => `${name}:project`));
  return laptop.terminal;
}
