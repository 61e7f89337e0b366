// What the bridge does on its own machine for a client: it joins the host, or runs a command that needs the host's files.
import { execFile } from 'node:child_process';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { version } from '../../../package.json';
import { dial, findHost } from '../../client/connect.ts';
import { startHost } from '../../client/start-host.ts';
import { type BridgeAnswer, HELLO_ID, type Order, RUN_THERE } from '../../protocol/bridge.ts';
import { encodeMessage, PROTOCOL } from '../../protocol/wire.ts';
import { writeDirectly } from '../../runtime/direct-io.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { expandHome, paths } from '../../store/paths.ts';

/** A connection to the host. What the host sends is passed on unread, since the client checks it. */
export class JoinedHost {
  constructor(
    private readonly socket: Socket,
    private readonly protocol: number,
  ) {}

  /** Greets the host with this login's directory and environment. The client's own never come here. */
  join(client: Writable, onClose: () => void): void {
    const { socket, protocol } = this;
    socket.on('data', (bytes) => client.write(bytes) || socket.pause());
    client.on('drain', () => socket.resume());
    socket.on('error', () => {}).on('close', onClose);
    this.send({ id: HELLO_ID, method: 'hello', params: { protocol, cwd: process.cwd(), env: process.env } });
  }

  send(message: unknown): void {
    if (this.socket.writable) writeDirectly(this.socket, encodeMessage(message));
  }

  end(): void {
    this.socket.end();
  }
}

function enter(directory: string): void {
  const path = resolve(homedir(), expandHome(directory));
  try {
    process.chdir(path);
    process.env.PWD = path;
  } catch (error) {
    const cause = { ENOENT: 'does not exist', ENOTDIR: 'is not a directory' }[codeOf(error) ?? ''];
    const advice = 'Give the directory as that machine knows it: absolute, or from your home there.';
    throw new UserError(`${path} ${cause ?? `cannot be opened (${messageOf(error)})`}. ${advice}`);
  }
}

function run(words: string[]): Promise<BridgeAnswer> {
  if (!RUN_THERE.includes(words[0] ?? '')) throw new UserError(`The bridge does not run "${words[0]}".`);
  return new Promise((resolve) => {
    const args = [join(__dirname, '../bin/canopy.js'), ...words];
    const child = execFile(process.execPath, args, (_, stdout, stderr) =>
      resolve({ bridge: 'ran', exitCode: child.exitCode ?? 1, stdout, stderr }),
    );
    child.stdin?.end();
  });
}

export async function carryOut(order: Order): Promise<BridgeAnswer | JoinedHost> {
  enter(order.directory);
  if ('run' in order) return run(order.run);
  let socket = await dial(paths.socket);
  if (!socket) {
    // A host of this version would be of no use to a client that speaks another protocol.
    const mayStart = order.start && order.protocol === PROTOCOL;
    const found = (await findHost()) ?? (mayStart ? await startHost(findHost) : undefined);
    found?.host.close();
    socket = found && (await dial(paths.socket));
  }
  return socket ? new JoinedHost(socket, order.protocol) : { bridge: 'idle', version, protocol: PROTOCOL };
}
