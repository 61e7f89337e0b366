// `canopy forward`, which runs until it is interrupted.
import { setTimeout as delay } from 'node:timers/promises';
import { complain } from '../../client/complain.ts';
import { connectToMachine, requireUser } from '../../client/machines/connect.ts';
import { type Forward, forwardPort } from '../../client/machines/forward.ts';
import type { MachineRecord } from '../../client/machines/list.ts';
import { backOffMs } from '../../client/machines/machine.ts';
import { MachineProblem } from '../../client/machines/problem.ts';
import type { Target } from '../../client/machines/target.ts';
import { canAsk } from '../../client/ssh/ssh.ts';
import type { Listener, PaneProcesses } from '../../protocol/processes.ts';
import { UserError } from '../../store/errors.ts';
import { someOf } from '../../text/words.ts';
import type { Handler } from '../handler.ts';
import { print } from '../output.ts';
import { askEach } from './every-machine.ts';

const MAX_PORT = 65_535;

type Found = { machine: MachineRecord; pane: PaneProcesses };

/** A pane is looked for in the project that `--on` gives, or else in every project of that machine, or of all. */
async function findPane(wanted: string, on: Target | undefined): Promise<Found[]> {
  const among = (panes: PaneProcesses[], machine: MachineRecord) =>
    panes.filter(({ pane, name }) => name === wanted || pane === wanted).map((pane) => ({ machine, pane }));
  if (!on) {
    await requireUser();
    return askEach(async (host, machine) => among(await host.request('process.list', { all: true }), machine));
  }
  const machine = await connectToMachine(on);
  const query = on.directory ? { pane: wanted } : { all: true };
  return among(await machine.host.request('process.list', query).finally(() => machine.close()), machine.record);
}

function listenerOf({ name, processes }: PaneProcesses, port: number | undefined): Listener {
  const listeners = processes.flatMap(({ ports }) => ports);
  // A container's port, or one that opens later, is not among the pane's.
  if (port !== undefined) return listeners.find((each) => each.port === port) ?? { port, address: 'localhost' };
  const ports = [...new Set(listeners.map((each) => `${each.port}`))];
  if (ports.length === 1 && listeners[0]) return listeners[0];
  const situation = ports.length > 0 ? `listens on ${someOf(ports)}` : 'listens on no port yet';
  throw new UserError(`${name} ${situation}. Give the port: canopy forward ${name} PORT`);
}

async function keepOpen(first: Forward, machine: MachineRecord, listener: Listener): Promise<never> {
  const { localPort } = first;
  for (let forward: Forward | undefined = first; ; ) {
    let problem = await forward.ended;
    forward.close();
    complain(`${problem.message} Trying again.`);
    forward = undefined;
    for (let failures = 1; !forward; failures++) {
      await delay(backOffMs(failures, problem.kind));
      forward = await forwardPort(machine, listener, { ask: false, localPort }).catch((error) => {
        if (!(error instanceof MachineProblem)) throw error;
        problem = error;
        return undefined;
      });
    }
    complain(`${forward.url} leads to ${machine.name} again.`);
  }
}

export const forward: Handler<'forward'> = async ({ args: [given, port], options, on, misuse }) => {
  if (Math.max(port ?? 0, options.local ?? 0) > MAX_PORT) misuse(`a port is a number from 1 to ${MAX_PORT}`);
  const [, name, wanted = given] = on ? [] : (/^([^:]+):(.+)$/.exec(given) ?? []);
  const [found, ...others] = await findPane(wanted, name ? { name } : on);
  if (!found) {
    const where = name ?? on?.name ?? 'another machine';
    throw new UserError(`There is no pane "${wanted}" on ${where}. "canopy ls --all" lists them.`);
  }
  if (others.length > 0) {
    const ids = [found, ...others].map(({ machine, pane }) => `${machine.name}:${pane.pane}`);
    throw new UserError(`Several panes are called "${wanted}". Give one of ${someOf(ids)}.`);
  }
  const { machine, pane } = found;
  const listener = listenerOf(pane, port);
  // Exiting closes the forward, which dying of the signal would not.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(0));
  const opened = await forwardPort(machine, listener, { ask: canAsk(), localPort: options.local });
  const { localPort, url } = opened;
  const json = { machine: machine.name, pane: pane.name, port: listener.port, localPort, url };
  const line = `${url} leads to port ${listener.port} of ${pane.name} on ${machine.name}. Ctrl+C ends that.`;
  print({ json, lines: [line] }, options.json === true);
  return keepOpen(opened, machine, listener);
};
