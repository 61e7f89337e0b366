// The state folder, or only the socket in it, may be deleted under a running host. The host then makes them again.

import { type FSWatcher, mkdirSync, rmSync, watch } from 'node:fs';
import { chmod, mkdir, rm, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:net';
import { basename } from 'node:path';
import { doorbellFolder, doorbellPath } from '../../../client/doorbell.ts';
import { messageOf } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import { markFolder, RENEW_MARK_MS } from '../../../store/state-folder.ts';
import { saveAgain } from '../../../store/stored-file.ts';
import { inherited } from '../handover/inheritance.ts';
import type { Host } from '../host.ts';
import { log, logFailure, reopenLog, rotateLog } from '../log.ts';
import { type Claim, claimSocket, inheritSocket, inodeOf } from './claim.ts';
import { serve } from './gate.ts';

/** The folder is made again only this long after something has gone from it, so that an `rm -r` can finish. */
const CHECK_AFTER_MS = 3000;

async function claim(host: Host, former?: Claim): Promise<Claim | undefined> {
  // The lock of a host on another machine takes no connections from here, so it would pass for a stale one.
  if (!markFolder(paths.state)) return undefined;
  const claimed = await claimSocket((socket) => serve(host, socket), former);
  if (!claimed) return undefined;
  logFailure(rotateLog);
  host.carrier.hold(claimed);
  // A restart that was asked for and never made must not decide what follows this host.
  const stale = rm(paths.nextHost, { force: true });
  await Promise.all([writeFile(paths.pid, `${process.pid}\n`, { mode: 0o600 }), stale]).catch(log);
  return claimed;
}

async function firstClaim(host: Host): Promise<Claim | undefined> {
  if (!inherited) return claim(host);
  const claimed = await inheritSocket(inherited, (socket) => serve(host, socket));
  host.carrier.hold(claimed);
  return claimed;
}

async function claimAgain(host: Host, former: Claim): Promise<Claim> {
  await mkdir(paths.state, { recursive: true, mode: 0o700 });
  await chmod(paths.state, 0o700);
  process.chdir(paths.state);
  reopenLog();
  const claimed = await claim(host, former);
  if (!claimed) {
    // The folder is the other host's now, so nothing more may be saved there.
    log(`Process ${process.pid} lost its socket to another host, and has ended.`);
    host.carrier.dismiss();
    process.exit(1);
  }
  host.warn(`The host's socket in ${paths.state} had gone. The host has made it again, and has saved its state.`);
  host.emit('stateLost');
  await saveAgain();
  return claimed;
}

/** Returns the function that makes the doorbell, unless it is there already. */
function keepDoorbell(host: Host, onRing: () => Promise<void>): () => Promise<void> {
  let bell: { server: Server; path: string; inode: bigint | undefined } | undefined;
  host.stopping.addEventListener('abort', () => bell?.server.close());
  return async () => {
    if (host.stopping.aborted || (bell && bell.inode === (await inodeOf(bell.path)))) return;
    bell?.server.close();
    mkdirSync(doorbellFolder, { recursive: true, mode: 0o700 });
    const path = doorbellPath();
    if (!path) return;
    rmSync(path, { force: true });
    const server = createServer((socket) => {
      socket.on('error', () => {});
      void onRing().then(() => socket.destroy());
    });
    server.on('error', () => {}).listen(path);
    bell = { server, path, inode: await inodeOf(path) };
  };
}

/** Calls back a while after the state folder, its socket or its lock may have gone. */
function watchFolder(onLoss: () => void): FSWatcher | undefined {
  const vital = [basename(paths.state), basename(paths.socket)];
  let timer: NodeJS.Timeout | undefined;
  const noticed = (_: unknown, name: string | null) => {
    if (name && !vital.includes(name) && !name.startsWith('lock.')) return;
    clearTimeout(timer);
    timer = setTimeout(onLoss, CHECK_AFTER_MS).unref();
  };
  try {
    return watch(paths.state, { persistent: false }, noticed).on('error', () => {});
  } catch {
    return undefined;
  }
}

/** Takes requests from now on. Listens on the host's socket. Resolves to false if another host is running. */
export async function stayReachable(host: Host): Promise<boolean> {
  const first = await firstClaim(host);
  if (!first) return false;
  let current = first;
  let checking: Promise<void> | undefined;
  const mend = async () => {
    if (!(await current.isIntact()) && !host.stopping.aborted) {
      current.release();
      current = await claimAgain(host, current);
      watcher?.close();
      watcher = watchFolder(check);
    }
    // Where /tmp cannot be written, the watcher and the timer have to do.
    await mendDoorbell().catch(() => {});
  };
  const check = (): Promise<void> => {
    checking = Promise.resolve(checking)
      .then(mend)
      .catch((error) => log(`Could not make ${paths.socket} again: ${messageOf(error)}`));
    return checking;
  };
  const mendDoorbell = keepDoorbell(host, check);
  let watcher = watchFolder(check);
  // A watcher misses what another machine does to a shared disk, and the renaming of a folder above.
  setInterval(() => check().then(() => markFolder(paths.state)), RENEW_MARK_MS).unref();
  await check();
  return true;
}
