// Hands over to another host on purpose. It is a crash that has been prepared for: the host finishes what it is doing,
// writes down everything, and exits, and its keeper starts the next.
import { setTimeout as delay } from 'node:timers/promises';
import { askForHost } from '../../../client/host-processes.ts';
import { UserError } from '../../../store/errors.ts';
import { saveAgain } from '../../../store/stored-file.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Requester } from '../socket/requester.ts';
import { requireSaved } from '../stop.ts';

const REQUESTS_MS = 3000;
const SAVES_MS = 8000;
const CLIENTS_MS = 500;

const within = (ms: number, tasks: Iterable<Promise<unknown>>) => Promise.race([Promise.allSettled(tasks), delay(ms)]);

async function handOver(host: Host): Promise<void> {
  await within(REQUESTS_MS, host.requestsUnderWay);
  // An Enter that waits for its snapshot needs the worker, and the keys behind it would be lost.
  const heldInput = () => host.projects.panes().map(({ input }) => input.held.waitForUnlock());
  await within(SAVES_MS, heldInput());
  host.windDown();
  await within(SAVES_MS, [host.runHooks('stopping')]);
  await within(SAVES_MS, [saveAgain(), ...[...host.projects].map((project) => project.saveIfUsed())]);
  // A client hangs up when it hears this, and so knows that all it has sent was read.
  const leaving = [...host.clients].map((client) => client.sendAway());
  await within(CLIENTS_MS, leaving);
  await within(CLIENTS_MS, heldInput());
  await host.worker.stop();
}

/** Resolves once the hand-over has begun. `command` starts the next host. */
export async function restart(host: Host, command: string[], requester: Requester): Promise<void> {
  const objections: string[] = [];
  host.emit('restartAsked', objections);
  if (objections.length > 0) throw new UserError(`${objections.join('\n')}\nThe host was not restarted.`);
  await requireSaved(host, 'The host was not restarted, as that would be lost.');
  requester.throwIfCancelled();
  if (host.successor) return;
  askForHost(command);
  host.successor = 'restart';
  void handOver(host)
    .catch(log)
    .then(() => {
      if (host.successor !== 'restart') return;
      host.carrier.finish();
      log('handed over');
      // An ordinary exit would wait for any file operation that is stuck.
      process.kill(process.pid, 'SIGKILL');
    });
}
