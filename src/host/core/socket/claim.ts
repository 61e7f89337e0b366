// Makes this process the only host of its state folder, which is its working directory.
//
// Node has no file lock, and removing a stale socket races with another host doing the same. So a host listens first
// and then hard-links its socket as `lock.N`, one above the highest there is. Only one link can succeed, and the holder
// is alive exactly as long as its lock takes connections.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmod, link, readdir, rename, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { basename } from 'node:path';
import { dial } from '../../../client/connect.ts';
import { acceptDirectly } from '../../../runtime/direct-io.ts';
import { paths } from '../../../store/paths.ts';
import { codeOf } from '../../../store/refusal.ts';

async function lockNumbers(): Promise<number[]> {
  return (await readdir('.')).flatMap((name) => /^lock\.(\d+)$/.exec(name)?.slice(1).map(Number) ?? []);
}

async function takeLock(socketName: string): Promise<boolean> {
  for (;;) {
    const highest = Math.max(0, ...(await lockNumbers()));
    const holder = await dial(`./lock.${highest}`);
    holder?.destroy();
    if (holder) return false;
    try {
      await link(socketName, `lock.${highest + 1}`);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      throw error;
    }
    const numbers = await lockNumbers();
    if (Math.max(...numbers) > highest + 1) continue;
    for (const number of numbers) if (number <= highest) await rm(`lock.${number}`, { force: true });
    return true;
  }
}

/** False if another host is running. */
export async function claimSocket(onConnection: (socket: Socket) => void): Promise<boolean> {
  const draft = `./starting.${randomUUID()}`;
  const server = createServer({ pauseOnConnect: true }, (socket) => onConnection(acceptDirectly(socket))).listen(draft);
  await once(server, 'listening');
  await chmod(draft, 0o600);
  const claimed = await takeLock(draft);
  if (claimed) await rename(draft, basename(paths.socket));
  else server.close();
  return claimed;
}
