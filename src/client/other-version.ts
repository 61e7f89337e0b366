import { version } from '../../package.json';
import type { HostGreeting } from '../protocol/requests/client.ts';
import { PROTOCOL } from '../protocol/wire.ts';
import { UserError } from '../store/errors.ts';
import { visibleText } from '../terminal/visible-text.ts';
import type { HostClient } from './host-client.ts';
import { restartHost } from './restart-host.ts';
import { stopHost } from './stop-host.ts';
import { agrees } from './yes-or-no.ts';

const COST =
  'After a restart agents resume their conversations, but a turn in progress is cut short and other commands stay exited.';

type Found = { host: HostClient; greeting: HostGreeting };

const hasTerminal = () => process.stdin.isTTY && process.stderr.isTTY;

/** For a host that cannot hand over. Resolves once it has stopped, which takes the user's word; refuses otherwise. */
export async function stopIfAgreed(host: HostClient, situation: string): Promise<void> {
  // From one of its own panes, stopping the host would end this command too.
  const mayAsk = hasTerminal() && !process.env.CANOPY_PANE;
  if (mayAsk && (await agrees(`${situation}\n${COST}\nRestart the host now?`))) {
    return stopHost(host, {}).finally(() => host.close());
  }
  host.close();
  const remedy = `To restart the host, run "canopy stop" and then "canopy".`;
  throw new UserError(mayAsk ? `Nothing was changed. ${remedy}` : `${situation} ${remedy} ${COST}`);
}

/** For a host that speaks another protocol. Resolves once it has gone, which takes the user's word; refuses otherwise. */
export async function replaceIfAgreed({ host, greeting }: Found, find: () => Promise<Found | undefined>) {
  const theirs = visibleText(`${greeting.version}`);
  const older = greeting.protocol < PROTOCOL;
  const situation = `This is canopy ${version}, and the running host (${theirs}) is too ${older ? 'old' : 'new'} to work with it. Its panes are still running.`;
  if (older && !greeting.handsOver) return stopIfAgreed(host, situation);
  const mayAsk = older && hasTerminal();
  if (mayAsk && (await agrees(`${situation}\nThey run on through a restart of the host.\nRestart the host now?`)))
    return void (await restartHost(host, find).finally(() => host.close()));
  host.close();
  if (!older) throw new UserError(`${situation} Upgrade this canopy to ${theirs}.`);
  throw new UserError(
    `${mayAsk ? 'Nothing was changed.' : situation} "canopy restart-host" replaces the host, and every pane runs on.`,
  );
}
