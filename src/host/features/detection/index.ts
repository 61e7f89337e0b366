import type { detectionRequests } from '../../../protocol/requests/detection.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Handlers } from '../../core/socket/context.ts';
import { Recorder } from '../detection/recorder.ts';

const recorders = new WeakMap<Client, Recorder>();

export const detectionHandlers: Handlers<typeof detectionRequests> = {
  async 'pane.explain'({ pane: target }, context) {
    const { name, state, monitor, exitCode } = await context.pane(target);
    const reason = state === 'exited' ? `its process ended with code ${exitCode}` : 'it has no process';
    return { pane: name, ...(monitor?.explain() ?? { state, reason }) };
  },
  async 'record.start'({ pane: target }, context) {
    const pane = await context.pane(target);
    const { client } = context;
    if (!pane.pty) throw new Refusal(`${pane.name} is not running, so there is nothing to record.`);
    if (recorders.has(client)) throw new Refusal('This connection is recording already.');
    if (!client.gone.aborted) recorders.set(client, new Recorder(pane, client.gone));
  },
  'record.read': async (_, { client }) => (await recorders.get(client)?.read()) ?? null,
};
