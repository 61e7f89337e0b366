// Asks all machines at once, so that none waits for another.
import { complain } from '../../client/complain.ts';
import type { HostClient } from '../../client/host-client.ts';
import { requireUser } from '../../client/machines/connect.ts';
import { listMachines, type MachineRecord } from '../../client/machines/list.ts';
import { Machine } from '../../client/machines/machine.ts';
import type { PaneInfo } from '../../protocol/pane-info.ts';
import { messageOf, UserError } from '../../store/errors.ts';

/** A dead link is noticed sooner. This is for a host that is alive, and yet does not answer. */
export const SURVEY_PATIENCE_MS = 25_000;

export const tooSlow = ({ name }: MachineRecord) => new UserError(`${name} did not answer in time.`);

/** Returns the answers that come. Each machine that gives none is named on stderr. */
export async function askEach<Answer>(ask: (host: HostClient, machine: MachineRecord) => Promise<Answer[]>) {
  const askOne = async (record: MachineRecord) => {
    const machine = new Machine(record, { directory: '/' });
    const signal = AbortSignal.timeout(SURVEY_PATIENCE_MS);
    const late = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(tooSlow(record))));
    try {
      return await Promise.race([machine.ready().then(({ host }) => ask(host, record)), late]);
    } catch (error) {
      complain(`Left out ${record.name}. ${messageOf(error)}`);
      return [];
    } finally {
      machine.close();
    }
  };
  return (await Promise.all((await listMachines(complain)).map(askOne))).flat();
}

/** An agent is shown none. */
export const panesElsewhere = (): Promise<PaneInfo[]> =>
  requireUser().then(
    () => askEach((host) => host.request('pane.list', { all: true })),
    () => [],
  );
