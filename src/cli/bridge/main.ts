// `canopy bridge`, which ssh runs for a client on another machine. It is a bundle of its own, because canopy's paths
// must not be worked out before the login's environment is known.
import { isatty } from 'node:tty';
import { complain } from '../../client/complain.ts';
import { BEAT_ID, BEAT_MS, BRIDGE_PATIENCE_MS, BRIDGE_READY, type Order, Silence } from '../../protocol/bridge.ts';
import { encodeMessage, MAX_REQUEST_BYTES, MessageReader } from '../../protocol/wire.ts';
import { messageOf } from '../../store/errors.ts';
import { loginEnvironment } from './login-environment.ts';
import type { JoinedHost } from './orders.ts';

const { stdin, stdout } = process;
/** As for a hang-up. The client takes a status of 0 to mean that the host has left. */
const LINK_LOST = 129;

function serve(): void {
  const reader = new MessageReader(MAX_REQUEST_BYTES);
  const environment = loginEnvironment();
  let host: JoinedHost | undefined;
  let ordered = false;
  const silence = new Silence();

  const leave = () => process.exit(0);
  const leaveWhenSent = () => stdout.write('', leave);
  const isOverdue = () => silence.ms > BRIDGE_PATIENCE_MS;

  async function obey(order: Order): Promise<void> {
    Object.assign(process.env, await environment);
    const outcome = await (await import('./orders.ts')).carryOut(order);
    if ('bridge' in outcome) return void stdout.write(encodeMessage(outcome), leave);
    host = outcome;
    host.join(stdout, leaveWhenSent);
  }

  function receive(chunk: Buffer): void {
    if (isOverdue()) process.exit(LINK_LOST);
    silence.end();
    for (const { message } of reader.push(chunk)) {
      if ((message as { id?: unknown }).id === BEAT_ID) continue;
      if (ordered) host?.send(message);
      else
        obey(message as Order).catch((error) =>
          stdout.write(encodeMessage({ bridge: 'refused', text: messageOf(error) }), leave),
        );
      ordered = true;
    }
  }

  setInterval(() => {
    if (isOverdue()) process.exit(LINK_LOST);
    // Once there is a host the beat is its reply, so that a host that hangs is noticed as a dead link is.
    if (host) host.send({ id: BEAT_ID, method: 'host.clock', params: {} });
    else stdout.write(encodeMessage({ id: BEAT_ID }));
  }, BEAT_MS);
  stdout.on('error', leave).write(BRIDGE_READY);
  stdin.on('error', leave).on('end', () => (host ? host.end() : leave()));
  stdin.on('data', (chunk) => {
    try {
      receive(chunk);
    } catch {
      complain('The bridge was sent something that is no message from canopy.');
      process.exit(1);
    }
  });
}

if (isatty(0)) {
  complain('"canopy bridge" is for ssh to run. On your own machine, run "canopy machine add NAME".');
  process.exitCode = 2;
} else {
  process.title = 'canopy bridge';
  serve();
}
