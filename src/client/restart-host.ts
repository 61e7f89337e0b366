import type { HostGreeting } from '../protocol/requests/client.ts';
import { UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';
import { visibleText } from '../terminal/visible-text.ts';
import { type HostClient, HostSilent } from './host-client.ts';
import { askForHost, hostProcess, keeperProcess, killIfThere } from './host-processes.ts';
import { hostCommand } from './start-host.ts';

type Found = { host: HostClient; greeting: HostGreeting };
type Find = () => Promise<Found | undefined>;

const HOW_TO_GO_ON = `The reason is at the end of ${paths.log}. Mend or reinstall canopy, and run "canopy restart-host" again.`;

async function greetSuccessor(find: Find): Promise<HostGreeting> {
  const found = await find().catch(async (error) => {
    if (!(error instanceof HostSilent)) throw error;
    // It hangs as it starts. Once it has gone, its keeper falls back to the last version.
    killIfThere(await hostProcess());
    return find().catch(() => {
      throw new UserError(
        `The new host did not start. Every pane is still running, and waits for one. ${HOW_TO_GO_ON}`,
      );
    });
  });
  found?.host.close();
  if (!found) throw new UserError('The host was stopped before it could restart. "canopy" starts it.');
  if (!found.greeting.fellBack) return found.greeting;
  const old = visibleText(found.greeting.version);
  throw new UserError(
    `The new host did not start, so the old one (${old}) is back. Every pane is still running. ${HOW_TO_GO_ON}`,
  );
}

/** Replaces a host that can hand over by this version. Resolves to the greeting of the new one. */
export async function restartHost(host: HostClient, find: Find): Promise<HostGreeting> {
  await host.request('host.restart', { command: hostCommand() }).catch((error) => {
    // A host that is being restarted by somebody else hangs up without an answer.
    if (host.isConnected) throw error;
  });
  await host.closed;
  return greetSuccessor(find);
}

/** Replaces a host that hangs, or one that its keeper cannot start. For the panes that is a crash. */
export async function replaceSilentHost(find: Find): Promise<HostGreeting> {
  if (!(await keeperProcess())) throw new HostSilent();
  askForHost(hostCommand());
  killIfThere(await hostProcess());
  return greetSuccessor(find);
}
