// Brings a port of another machine to this one's loopback. ssh does the listening.
import { spawnSync } from 'node:child_process';
import { createServer } from 'node:net';
import type { Listener } from '../../protocol/processes.ts';
import { codeOf, UserError } from '../../store/errors.ts';
import { Ssh, type SshOptions } from '../ssh/ssh.ts';
import type { MachineRecord } from './list.ts';
import type { MachineProblem } from './problem.ts';

const READY = '\ncanopy-forward\n';
/** It ends with its input, so the forward does not outlive this process. */
const SCRIPT = 'echo; echo canopy-forward; exec cat >/dev/null';
const FIRST_UNPRIVILEGED = 1024;
const PORTS_TRIED = 100;

export interface Forward {
  localPort: number;
  url: string;
  /** Resolves when ssh has ended, which it does within about 20 s of the link's dying. */
  ended: Promise<MachineProblem>;
  close(): void;
}

function isFreeOn(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    // A machine without IPv6 has nothing listening on it.
    server.once('error', (error) => resolve(!['EADDRINUSE', 'EACCES'].includes(codeOf(error) ?? '')));
    server.listen({ host, port }, () => server.close(() => resolve(true)));
  });
}

const isFree = async (port: number) => (await isFreeOn('127.0.0.1', port)) && isFreeOn('::1', port);

/** The same port if it is free, as a page's own links may name it, and otherwise the next that is. */
async function freePortNear(port: number): Promise<number> {
  const first = port < FIRST_UNPRIVILEGED ? port + 8000 : Math.min(port, 65_535);
  for (let step = 0; step < PORTS_TRIED; step++) {
    const candidate = first + step > 65_535 ? first - step : first + step;
    if (await isFree(candidate)) return candidate;
  }
  throw new UserError(`No port near ${first} is free on this machine. Choose one with --local.`);
}

export async function forwardPort(
  machine: MachineRecord,
  { port, address }: Listener,
  options: Pick<SshOptions, 'ask' | 'signal'> & { localPort?: number | undefined },
): Promise<Forward> {
  const localPort = options.localPort ?? (await freePortNear(port));
  const taken = new UserError(`Port ${localPort} cannot be opened on this machine. Choose another with --local.`);
  if (!(await isFree(localPort))) throw taken;
  // The address is given, or GatewayPorts in the user's config would open the port to the network.
  const forward = `localhost:${localPort}:${address.includes(':') ? `[${address}]` : address}:${port}`;
  const ssh = new Ssh(machine, SCRIPT, { ...options, forward });
  const close = () => {
    process.off('exit', close);
    ssh.kill();
    // A shared connection would keep the forward. Without one this fails at once.
    spawnSync('ssh', ['-O', 'cancel', '-L', forward, machine.destination], { stdio: 'ignore', timeout: 2000 });
  };
  process.on('exit', close);
  try {
    await ssh.loggedIn(READY);
    if (ssh.stderr.includes(`cannot listen to port: ${localPort}`)) throw taken;
  } catch (error) {
    close();
    throw error;
  }
  ssh.read(() => {});
  return { localPort, url: `http://localhost:${localPort}`, ended: ssh.ended, close };
}
