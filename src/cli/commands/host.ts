import { version } from '../../../package.json';
import { complain } from '../../client/complain.ts';
import { findHost } from '../../client/connect.ts';
import { HostSilent } from '../../client/host-client.ts';
import type { ProfileReport } from '../../protocol/requests/resources.ts';
import { paths } from '../../store/paths.ts';
import { messageOf } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import type { Report } from '../output.ts';

const attach: CliCommand = {
  usage: 'attach',
  summary: 'Open this project in the terminal, as "canopy" alone does',
  examples: ['canopy', 'ssh -t box "cd shop && canopy"'],
  noJson: true,
  run: async () => void (await import('../../tui/start/main.ts')),
};

function hostReport(
  running: { pid: number; version: string; profile: ProfileReport | null } | undefined,
  ...lines: string[]
): Report {
  const place = { socket: paths.socket, stateDir: paths.state };
  const json = {
    running: running !== undefined,
    pid: running?.pid ?? null,
    ...place,
    version: running?.version ?? version,
    profile: running?.profile ?? null,
  };
  return { json, lines };
}

async function describeHost(): Promise<Report> {
  const found = await findHost();
  if (!found) return hostReport(undefined, `The host is not running. Its state is in ${paths.state}.`);
  const { host, greeting } = found;
  // A host of another version may not know the request.
  const profile = await host.request('host.profile', {}).catch(() => null);
  host.close();
  return hostReport(
    { ...greeting, profile },
    `canopy ${greeting.version} is running as process ${greeting.pid}. Its state is in ${paths.state}.`,
    ...(profile ? [`Its profile is ${profile.name}: ${profile.reason}.`] : []),
  );
}

const status: CliCommand = {
  usage: 'status',
  summary: "Say whether the host is running, with which resource profile, and how large this project's store is",
  examples: ['canopy status --json'],
  async run() {
    const [{ json, lines = [] }, store] = await Promise.all([
      describeHost(),
      import('../../worktree/store/size.ts')
        .then(({ describeStore }) => describeStore(process.cwd(), process.env as Record<string, string>))
        .catch(() => null),
    ]);
    if (store)
      lines.push(`This project's saved work takes ${(store.bytes / 2 ** 20).toFixed(1)} MB, in ${store.path}.`);
    return { json: { ...(json as object), store }, lines };
  },
};

const STOP_GREETING_MS = 10_000;

/** False if no host was running. */
async function askToStop(force: boolean): Promise<boolean> {
  const { stopHost } = await import('../../client/stop-host.ts');
  // It needs no project, so it works from a directory that has been deleted.
  const host = (await findHost('/', STOP_GREETING_MS))?.host;
  if (!host) return false;
  try {
    // Asked without force first: an older host does not know it, and a refusal names what will be lost.
    await stopHost(host, {}).catch(async (error) => {
      if (!force || error instanceof HostSilent) throw error;
      await stopHost(host, { force });
      complain(messageOf(error).replace(/\n.*$/, '').replaceAll('; panes keep running', ''));
    });
  } finally {
    host.close();
  }
  return true;
}

const stop: CliCommand<{ force?: true }> = {
  usage: 'stop',
  summary: "Save, end every pane's processes, and stop the host",
  options: [option('--force', 'stop even if state cannot be saved, or the host does not answer')],
  examples: ['canopy stop', 'canopy stop --force'],
  async run({ options: { force = false } }) {
    try {
      if (!(await askToStop(force))) return hostReport(undefined, 'The host is not running.');
    } catch (error) {
      if (!force || !(error instanceof HostSilent)) throw error;
      await (await import('../kill-host.ts')).killHost();
      complain('The host did not answer and was killed, so its last few seconds may not be saved.');
    }
    return hostReport(undefined, 'Stopped. Worktrees and their files stay.');
  },
};

export const hostCommands: CliCommand[] = [attach, status, stop];
