import { version } from '../../package.json';
import { keepHeapTidy } from '../protocol/heap.ts';
import { optimiseAsUsual } from '../protocol/optimiser.ts';
import { FOLLOWERS } from './followers.ts';
import { Host } from './host.ts';
import { log } from './log.ts';
import { stayReachable } from './socket/stay-reachable.ts';

// Nothing that goes wrong in one request or pane is worth every agent's life.
process.on('uncaughtException', log).on('unhandledRejection', log);
// With a listener, SIGUSR1 opens no inspector.
for (const signal of ['SIGHUP', 'SIGUSR1']) process.on(signal, () => {});

async function start(): Promise<void> {
  await optimiseAsUsual();
  const host = new Host();
  for (const follow of FOLLOWERS) follow(host);
  if (!(await stayReachable(host))) process.exit(0);
  process.title = 'canopy host';
  await host.start();
  keepHeapTidy();
  log(`canopy ${version} started as process ${process.pid}`);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => host.stop());
}

start().catch((error) => {
  log(error);
  process.exit(1);
});
