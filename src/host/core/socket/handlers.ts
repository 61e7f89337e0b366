import { version } from '../../../../package.json';
import type { hostRequests } from '../../../protocol/requests/host.ts';
import { PROTOCOL } from '../../../protocol/wire.ts';
import { clientEnvironments } from '../panes/client-environment.ts';
import { ticketIn } from '../socket/rights.ts';
import { requireSaved } from '../stop.ts';
import type { Handlers } from './context.ts';

export const hostHandlers: Handlers<typeof hostRequests> = {
  async hello({ protocol, cwd, env }, { host, client }) {
    await host.ready;
    client.ticket ??= ticketIn(env);
    Object.assign(client, { protocol, cwd, ...clientEnvironments(host, client.ticket, env) });
    return { protocol: PROTOCOL, version, pid: process.pid };
  },
  'request.cancel': ({ id }, { client }) => client.requests.get(id)?.cancel(),
  async 'host.stop'({ force }, { host, requester }) {
    if (!force && !host.stopping.aborted) {
      await requireSaved(host);
      requester.throwIfCancelled();
    }
    host.stop();
  },
};
