// Makes this process the only host of its state folder, which is its working directory.
//
// Node has no file lock, and removing a stale socket races with another host doing the same. So a host listens first
// and then hard-links its socket as `lock.N`, one above the highest there is. Only one link can succeed, and the holder
// or its keeper is alive exactly as long as its lock takes connections.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmod, link, readdir, rename, rm, stat } from 'node:fs/promises';
import { createServer, type Server, type Socket } from 'node:net';
import { basename, join } from 'node:path';
import { dial } from '../../../client/connect.ts';
import { acceptDirectly, descriptorOf } from '../../../runtime/direct-io.ts';
import { codeOf } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import type { Manifest } from '../handover/inheritance.ts';

async function lockNumbers(): Promise<number[]> {
  return (await readdir('.')).flatMap((name) => /^lock\.(\d+)$/.exec(name)?.slice(1).map(Number) ?? []);
}

/** Returns the lock's name, or undefined if another host holds one. */
async function takeLock(socketName: string, former: Claim | undefined): Promise<string | undefined> {
  for (;;) {
    const highest = Math.max(0, ...(await lockNumbers()));
    const holder = await dial(`./lock.${highest}`);
    holder?.destroy();
    // This host's keeper still holds its former socket open, so that lock takes connections too.
    if (holder && `${await inodeOf(`lock.${highest}`)}` !== former?.lock.inode) return undefined;
    try {
      await link(socketName, `lock.${highest + 1}`);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      throw error;
    }
    const numbers = await lockNumbers();
    if (Math.max(...numbers) > highest + 1) continue;
    for (const number of numbers) if (number <= highest) await rm(`lock.${number}`, { force: true });
    return `lock.${highest + 1}`;
  }
}

export const inodeOf = (path: string): Promise<bigint | undefined> =>
  stat(path, { bigint: true }).then(
    ({ ino }) => ino,
    () => undefined,
  );

export interface Claim {
  /** The listening socket. */
  descriptor: number;
  lock: Manifest['lock'];
  /** Whether the state folder still has this host's socket and lock. */
  isIntact(): Promise<boolean>;
  /** Takes no more connections. Those that it has stay open. */
  release(): void;
}

type OnConnection = (socket: Socket) => void;

const serverFor = (onConnection: OnConnection) =>
  createServer({ pauseOnConnect: true }, (socket) => onConnection(acceptDirectly(socket)));

function claimOf(server: Server, lock: Claim['lock']): Claim {
  const files = [paths.socket, join(paths.state, lock.name)];
  return {
    lock,
    descriptor: descriptorOf(server) ?? -1,
    release: () => void server.close(),
    isIntact: async () => (await Promise.all(files.map(inodeOf))).every((each) => `${each}` === lock.inode),
  };
}

/** Undefined if another host is running. `former` is this host's own claim, if that is no longer intact. */
export async function claimSocket(onConnection: OnConnection, former?: Claim): Promise<Claim | undefined> {
  const draft = `./starting.${randomUUID()}`;
  const server = serverFor(onConnection).listen(draft);
  await once(server, 'listening');
  await chmod(draft, 0o600);
  const [inode, name] = [await inodeOf(draft), await takeLock(draft, former)];
  if (!name) return void server.close();
  await rename(draft, basename(paths.socket));
  return claimOf(server, { name, inode: `${inode}` });
}

/** Goes on with the last host's socket, where the clients that came meanwhile are waiting. */
export async function inheritSocket({ files, lock }: Manifest, onConnection: OnConnection): Promise<Claim> {
  const server = serverFor(onConnection).listen({ fd: files.listener });
  await once(server, 'listening');
  return claimOf(server, lock);
}
