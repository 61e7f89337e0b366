import { version } from '../../../package.json';
import { findHost } from '../../protocol/connect.ts';
import type { ProfileReport } from '../../protocol/requests/resources.ts';
import { paths } from '../../store/paths.ts';
import type { CliCommand } from '../command.ts';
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

const status: CliCommand = {
  usage: 'status',
  summary: 'Say whether the host is running, and with which resource profile, without starting it',
  examples: ['canopy status --json'],
  async run() {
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
  },
};

const stop: CliCommand = {
  usage: 'stop',
  summary: "Save, end every pane's processes, and stop the host",
  examples: ['canopy stop'],
  async run() {
    const found = await findHost();
    if (!found) return hostReport(undefined, 'The host is not running.');
    const { host } = found;
    let gone = false;
    void host.closed.then(() => {
      gone = true;
    });
    await host.request('host.stop', {}).catch(async (error) => {
      // A host that is stopping may hang up before it answers. One that refuses stays on the line.
      await new Promise(setImmediate);
      host.close();
      if (!gone) throw error;
    });
    await host.closed;
    return hostReport(undefined, 'Stopped. Worktrees and their files stay.');
  },
};

export const hostCommands: CliCommand[] = [attach, status, stop];
