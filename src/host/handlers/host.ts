import { version } from '../../../package.json';
import { userEnvironment } from '../../panes/environment.ts';
import type { hostRequests } from '../../protocol/requests/host.ts';
import { PROTOCOL } from '../../protocol/wire.ts';
import { ticketIn, withheldFrom } from '../socket/rights.ts';
import type { Handlers } from './context.ts';

export const hostHandlers: Handlers<typeof hostRequests> = {
  async hello({ protocol, cwd, env }, { host, client }) {
    await host.ready;
    client.ticket ??= ticketIn(env);
    Object.assign(client, { protocol, cwd, env: { ...withheldFrom(host, client.ticket), ...userEnvironment(env) } });
    return { protocol: PROTOCOL, version, pid: process.pid };
  },
  'host.stop': (_, { host }) => void host.stop(),
};
