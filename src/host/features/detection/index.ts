import { costlyPatterns, MAX_MATCH_MS } from '../../../agents/patterns.ts';
import { UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Client } from '../../core/socket/client.ts';
import { Recorder } from './recorder.ts';

const recordingOf = stateFor((_: Client): { recorder?: Recorder } => ({}));

function reportCostlyPatterns(host: Host): void {
  costlyPatterns.on('dropped', (source) =>
    host.warn(
      `${paths.config}: the pattern ${source} takes over ${MAX_MATCH_MS} ms, and is switched off. Simplify it.`,
    ),
  );
}

export function register(host: Host): void {
  host.handle('pane.explain', async ({ pane: target }, context) => {
    const { name, state, monitor, exitCode } = await context.pane(target);
    const reason = state === 'exited' ? `its process ended with code ${exitCode}` : 'it has no process';
    return { pane: name, ...(monitor?.explain() ?? { state, reason }) };
  });
  host.handle('record.start', async ({ pane: target }, context) => {
    const pane = await context.pane(target);
    const { client } = context;
    if (!pane.pty) throw new UserError(`${pane.name} is not running, so there is nothing to record.`);
    if (recordingOf(client).recorder) throw new UserError('This connection is recording already.');
    if (!client.gone.aborted) recordingOf(client).recorder = new Recorder(pane, client.gone);
  });
  host.handle('record.end', (_, { client }) => recordingOf(client).recorder?.end());
  host.handle('record.read', async (_, { client }) => (await recordingOf(client).recorder?.read()) ?? null);

  reportCostlyPatterns(host);
}
