import './core/worker/launch.ts';
import { version } from '../../package.json';
import { keepMemoryOutOfCoreDumps } from '../panes/core-dumps.ts';
import { keepHeapTidySoon } from '../runtime/heap.ts';
import { registerClients } from './core/clients/handlers.ts';
import { registerCarrying } from './core/handover/panes.ts';
import { Host } from './core/host.ts';
import { log } from './core/log.ts';
import { registerPanes } from './core/panes/handlers.ts';
import { registerStores } from './core/projects/store.ts';
import { registerConnections } from './core/socket/handlers.ts';
import { stayReachable } from './core/socket/stay-reachable.ts';
import { register as accounts } from './features/accounts/index.ts';
import { register as answer } from './features/answer/index.ts';
import { register as attention } from './features/attention/index.ts';
import { register as broadcast } from './features/broadcast/index.ts';
import { register as checks } from './features/checks/index.ts';
import { register as commands } from './features/commands/index.ts';
import { register as detection } from './features/detection/index.ts';
import { register as history } from './features/history/index.ts';
import { register as layout } from './features/layout/index.ts';
import { register as merge } from './features/merge/index.ts';
import { register as newPane } from './features/new-pane/index.ts';
import { register as popup } from './features/popup/index.ts';
import { register as prompts } from './features/prompts/index.ts';
import { register as pullRequests } from './features/pull-requests/index.ts';
import { register as remote } from './features/remote/index.ts';
import { register as removal } from './features/removal/index.ts';
import { register as resources } from './features/resources/index.ts';
import { register as restore } from './features/restore/index.ts';
import { register as review } from './features/review/index.ts';
import { register as sandbox } from './features/sandbox/index.ts';
import { register as setup } from './features/setup/index.ts';
import { register as tasks } from './features/tasks/index.ts';
import { register as timeline } from './features/timeline/index.ts';
import { register as turns } from './features/turns/index.ts';
import { register as usage } from './features/usage/index.ts';

/** A pane is adopted before anything else hears of it. */
const CORE = [registerCarrying, registerConnections, registerClients, registerStores, registerPanes];

/** The listeners of an event run in this order. */
const FEATURES = [
  prompts,
  attention,
  review,
  remote,
  merge,
  removal,
  setup,
  sandbox,
  checks,
  timeline,
  history,
  restore,
  resources,
  detection,
  answer,
  tasks,
  usage,
  turns,
  accounts,
  broadcast,
  layout,
  newPane,
  popup,
  pullRequests,
  commands,
];

// Nothing that goes wrong in one request or pane is worth every agent's life.
process.on('uncaughtException', log).on('unhandledRejection', log);
// With a listener, SIGUSR1 opens no inspector.
for (const signal of ['SIGHUP', 'SIGUSR1']) process.on(signal, () => {});

async function start(): Promise<void> {
  keepMemoryOutOfCoreDumps();
  const host = new Host();
  for (const register of [...CORE, ...FEATURES]) register(host);
  if (!(await stayReachable(host))) process.exit(0);
  process.title = 'canopy host';
  await host.start();
  keepHeapTidySoon(() => Math.max(...[...host.attachedClients].map(({ typedAt }) => typedAt)));
  log(`canopy ${version} started as process ${process.pid}`);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => host.stop());
}

start().catch((error) => {
  log(error);
  process.exit(1);
});
