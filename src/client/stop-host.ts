import { setTimeout as delay } from 'node:timers/promises';
import { type HostClient, HostSilent } from './host-client.ts';

/** Longer than all the steps of a host's stopping together. */
const STOP_TIMEOUT_MS = 40_000;

/** Resolves once the host has gone. It refuses if the host does, or if the host does not go. */
export async function stopHost(host: HostClient, params: { force?: true }): Promise<void> {
  let gone = false;
  const closed = host.closed.then(() => {
    gone = true;
  });
  const stopped = host.request('host.stop', params).then(
    () => closed,
    async (error) => {
      // A host that is stopping may hang up before it answers. One that refuses stays on the line.
      await new Promise(setImmediate);
      if (!gone) throw error;
    },
  );
  await Promise.race([stopped, delay(STOP_TIMEOUT_MS, undefined, { ref: false })]);
  if (!gone) throw new HostSilent();
}
