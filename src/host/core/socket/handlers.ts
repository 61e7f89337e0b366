import { version } from '../../../../package.json';
import { PROTOCOL } from '../../../protocol/wire.ts';
import { inherited } from '../handover/inheritance.ts';
import { restart } from '../handover/restart.ts';
import type { Host } from '../host.ts';
import { clientEnvironments } from '../panes/client-environment.ts';
import { requireSaved } from '../stop.ts';
import { tokenIn } from './rights.ts';

export function registerConnections(host: Host): void {
  host.handle('hello', async ({ protocol, cwd, env }, { client }) => {
    await host.ready;
    client.token ??= tokenIn(env);
    if (client.token) await host.runHooks('greeting', client);
    Object.assign(client, { protocol, cwd, ...clientEnvironments(host, client.token, env) });
    return {
      protocol: PROTOCOL,
      version,
      pid: process.pid,
      now: Date.now(),
      handsOver: true,
      fellBack: inherited?.fellBack ?? false,
    };
  });
  host.handle('host.clock', () => Date.now());
  host.handle('machine.use', () => {});
  host.handle('request.cancel', ({ id }, { client }) => client.requests.get(id)?.cancel());
  host.handle('host.restart', ({ command }, { requester }) => restart(host, command, requester));
  host.handle('host.stop', async ({ force }, { requester }) => {
    if (!force && !host.successor) {
      await requireSaved(
        host,
        'The host was not stopped, as that would be lost. "canopy stop --force" stops it anyway.',
      );
      requester.throwIfCancelled();
    }
    host.stop();
  });
}
