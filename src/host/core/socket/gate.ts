// Every request passes through here, and reaches its handler only if it is well formed and its sender may make it.
import type { Socket } from 'node:net';
import { z } from 'zod';
import { version } from '../../../../package.json';
import type { PaneInfo } from '../../../protocol/pane-info.ts';
import { type Method, requests } from '../../../protocol/requests/index.ts';
import { MAX_REQUEST_BYTES, PROTOCOL, readMessages } from '../../../protocol/wire.ts';
import { noteWork } from '../../../runtime/heap.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import { Client } from './client.ts';
import { Context } from './context.ts';
import { Requester } from './requester.ts';
import { authorise, isAgent } from './rights.ts';

const MAX_FAULTS_NAMED = 5;
const IN_EVERY_PROTOCOL: Method[] = ['host.stop', 'host.restart'];
/** These may wait for as long as the user or an agent takes, so a hand-over does not wait for them. */
const OPEN_ENDED: string[] = [
  'host.restart',
  'pane.wait',
  'prompt.send',
  'record.read',
  'check.run',
  'command.run',
  'popup.open',
] satisfies Method[];

// Compiled, a check is one call rather than dozens, and every key passes two. For the rest it would not pay.
const envelope = z.compile(z.object({ id: z.int().optional(), method: z.string().max(100), params: z.unknown() }));
let keys: z.ZodType<object> | undefined;

function schemaOf(method: Method): z.ZodType<object> {
  if (method !== 'client.input') return requests[method].params;
  keys ??= z.compile(requests[method].params);
  return keys;
}

function admit(client: Client, name: string, params: unknown): { method: Method; checked: object } {
  if (!Object.hasOwn(requests, name)) {
    throw new UserError(
      `The running host (canopy ${version}) is older than this command and does not know "${name}". ` +
        'Run "canopy restart-host", which keeps every pane running, and try again.',
    );
  }
  const method = name as Method;
  const mayAsk =
    method === 'hello' ||
    (IN_EVERY_PROTOCOL.includes(method) ? client.protocol !== undefined : client.protocol === PROTOCOL);
  if (!mayAsk) throw new UserError(`A connection must begin with "hello" in protocol ${PROTOCOL}.`);
  const { data, error } = schemaOf(method).safeParse(params);
  if (!error) return { method, checked: data };
  throw new UserError(
    error.issues
      .slice(0, MAX_FAULTS_NAMED)
      .map(({ path, message }) => `Bad ${path.join('.') || 'request'}: ${message}.`)
      .join(' '),
  );
}

function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  log(error);
  return `Something went wrong in the canopy host: ${messageOf(error)}. The details are in ${paths.log}.`;
}

/**
 * Tells a user's client the warnings that nobody has heard. This comes last in a request, which may have raised one,
 * found one to be no longer true, or failed with the very words of one.
 */
function passOnWarnings(context: Context, failure?: string): void {
  const { host, client } = context;
  if (!client.project || client.gone.aborted || isAgent(context)) return;
  context.warn(host.takeWarnings().filter((text) => text !== failure));
}

export function serve(host: Host, socket: Socket): void {
  const client = new Client(socket);
  host.clients.add(client);
  socket.on('close', () => host.clients.delete(client));
  const answer = async (request: z.infer<typeof envelope>) => {
    const { id } = request;
    const context = new Context(host, client, new Requester(client, host.stopping));
    if (id !== undefined) client.requests.set(id, context.requester);
    try {
      const { method, checked } = admit(client, request.method, request.params);
      const only = isAgent(context) ? await authorise(context, method, checked) : undefined;
      let result = await host.dispatch(method, checked, context);
      if (only && method === 'pane.list') result = (result as PaneInfo[]).filter((pane) => pane.id === only.id);
      if (id === undefined) return;
      passOnWarnings(context);
      // The view goes out first, so that it already shows what the request did when the reply arrives.
      host.settle();
      // Whatever a client has been told is done outlives a crash.
      host.carrier.flush();
      client.attached?.painter.paintView();
      client.reply(id, { result });
    } catch (error) {
      const text = explain(error);
      passOnWarnings(context, text);
      if (id === undefined) client.send('notice', { text, tone: 'bad' });
      else client.reply(id, { error: text });
    } finally {
      if (id !== undefined) client.requests.delete(id);
    }
  };
  const receive = (message: unknown) => {
    const request = envelope.safeParse(message).data;
    if (!request) return void socket.destroy();
    const { id, method } = request;
    // Keys still go to their panes during a hand-over. New work is left to the next host.
    if (id !== undefined && host.successor === 'restart' && method !== 'host.stop')
      return client.reply(id, { again: true });
    const answered = answer(request);
    noteWork();
    if (id === undefined || OPEN_ENDED.includes(method)) return;
    host.requestsUnderWay.add(answered);
    void answered.then(() => host.requestsUnderWay.delete(answered));
  };
  readMessages(socket, receive, MAX_REQUEST_BYTES);
}
