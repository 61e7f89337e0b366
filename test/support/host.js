// Requests made straight to a host's socket. Each start of the CLI costs as much as a hundred of these, so set-up,
// polling and clean-up use them.

import { connect } from 'node:net';
import { HostClient } from '../../src/client/host-client.ts';
import { PROTOCOL } from '../../src/protocol/wire.ts';

/** Longer than any wait that a test asks of the host. */
const SILENCE_MS = 40_000;

/** Greets the host at this socket as the CLI would. Resolves to undefined if none answers. */
export async function reachHost(path, { cwd, env }, silenceMs = SILENCE_MS) {
  const socket = connect(path).setTimeout(silenceMs, () => socket.destroy());
  const host = new HostClient(socket);
  const greeting = await host.request('hello', { protocol: PROTOCOL, cwd, env }).catch(() => undefined);
  if (greeting?.protocol === PROTOCOL) return host;
  socket.destroy();
}
