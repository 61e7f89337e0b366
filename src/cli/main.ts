import { CommanderError } from 'commander';
import { complain } from '../client/complain.ts';
import { connectToHost } from '../client/connect.ts';
import type { HostClient } from '../client/host-client.ts';
import { takeTarget } from '../client/machines/target.ts';
import type { CliGroup } from '../commands/index.ts';
import { parseCommandLine } from '../commands/parse.ts';
import { RUN_THERE } from '../protocol/bridge.ts';
import { codeOf, messageOf } from '../store/errors.ts';
import { paths } from '../store/paths.ts';
import type { Context, Handlers } from './handler.ts';
import { enableColour, print, type Report } from './output.ts';
import { namesSeveral, runForEach } from './several.ts';

/** A command loads only the handlers of its own group. */
const HANDLERS: { [Group in CliGroup]: () => Promise<{ handlers: Handlers<Group> }> } = {
  Agents: () => import('./handlers/agents.ts'),
  Review: () => import('./handlers/review.ts'),
  Worktrees: () => import('./handlers/worktrees.ts'),
  Panes: () => import('./handlers/panes.ts'),
  Layout: () => import('./handlers/layout.ts'),
  'Tabs and projects': () => import('./handlers/layout.ts'),
  Other: () => import('./handlers/other.ts'),
};

const machines = () => import('./machines/index.ts');

function readTarget(given: string[]) {
  try {
    return takeTarget(given);
  } catch (error) {
    complain(messageOf(error));
    throw new CommanderError(2, 'canopy.on', '');
  }
}

async function run(given: string[]): Promise<void> {
  const { target: on, words } = readTarget(given);
  const line = parseCommandLine(words.length > 0 ? words : ['attach']);
  const { command } = line;
  const json = line.options.json === true;
  const [{ handlers }] = await Promise.all([HANDLERS[command.group](), json || enableColour()]);
  if (on && RUN_THERE.includes(command.name)) {
    const report = await (await machines()).runOn(on, words, json);
    return report && print(report, json);
  }
  // The parser has checked the values against the record that the handler's types come from.
  const handler = (handlers as Record<string, (input: never) => Promise<Report | undefined>>)[command.name];

  let host: HostClient | undefined;
  let connecting: Promise<HostClient> | undefined;
  const reach = async () => (on ? (await machines()).connect(on) : (await connectToHost()).host);
  // Requests that overlap share one connection. A second would never be closed, and would keep the command running.
  const connect = () =>
    (connecting ??= reach().then((reached) => {
      host = reached;
      host.on('notice', ({ text }) => complain(text));
      return host;
    }));
  const request: Context['request'] = async (method, params) => (await connect()).request(method, params);
  try {
    const isOwnHost = !on && (process.env.CANOPY_HOST ?? paths.socket) === paths.socket;
    const here = isOwnHost ? process.env.CANOPY_PANE || undefined : undefined;
    const runOn = async (target: unknown) => handler?.({ ...line, target, connect, request, here, on } as never);
    const report = await (namesSeveral(line) ? runForEach(line, { request, here }, runOn) : runOn(line.target));
    if (report) print(report, json);
  } finally {
    host?.close();
  }
}

// `canopy ls | head -1` is no failure.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

run(process.argv.slice(2)).catch((error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    complain(messageOf(error));
    process.exitCode = 1;
  }
});
