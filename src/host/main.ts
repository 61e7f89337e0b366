import { writeFile } from 'node:fs/promises';
import { version } from '../../package.json';
import { keepHeapTidy } from '../protocol/heap.ts';
import { paths } from '../store/paths.ts';
import { Host } from './core/host.ts';
import { log } from './core/log.ts';
import { claimSocket } from './core/socket/claim.ts';
import { serve } from './core/socket/gate.ts';
import { FOLLOWERS } from './followers.ts';

// Nothing that goes wrong in one request or pane is worth every agent's life.
process.on('uncaughtException', log).on('unhandledRejection', log);
// With a listener, SIGUSR1 opens no inspector.
for (const signal of ['SIGHUP', 'SIGUSR1']) process.on(signal, () => {});

async function start(): Promise<void> {
  const host = new Host();
  for (const follow of FOLLOWERS) follow(host);
  const claimed = await claimSocket((socket) => serve(host, socket));
  if (!claimed) process.exit(0);
  process.title = 'canopy host';
  await writeFile(paths.pid, `${process.pid}\n`, { mode: 0o600 }).catch(log);
  await host.start();
  keepHeapTidy();
  log(`canopy ${version} started as process ${process.pid}`);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => host.stop());
}

start().catch((error) => {
  log(error);
  process.exit(1);
});
