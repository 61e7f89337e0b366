import { logoutWarning } from '../../../panes/logind.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { followConversations } from './conversations.ts';
import { followDirectories } from './directories.ts';
import { finishSetup, putToSleep, refuseIfSleepCosts, restartPane, wakeOnArrival, wakeOnUse } from './sleep.ts';

export { commandOf, nameConversation, namingWords, takesArguments } from './conversations.ts';
export { splitDirectory } from './directories.ts';
export { prepareResume } from './resume.ts';
export { canResume, putToSleep, wakePane } from './sleep.ts';

const SHUTDOWN_MS = 3000;

/** A system that shuts down signals everything at once, and an agent that goes before the host did not mean to exit. */
function forgiveShutdown(host: Host): void {
  process.once('SIGTERM', () => {
    for (const pane of host.projects.panes()) sleepInstead(pane);
    host.on('paneState', sleepInstead);
  });
}

function sleepInstead(pane: Pane): void {
  const justExited = pane.state === 'exited' && pane.launch && Date.now() - pane.since < SHUTDOWN_MS;
  if (justExited && pane.canWake) pane.forgetExit();
}

export function register(host: Host): void {
  host.handle('pane.restart', async ({ pane: target, env }, context) => {
    const pane = await context.pane(target);
    await context.reloadConfig();
    const conversation = await restartPane(pane, context.client.env, env);
    return { ...paneInfo(pane), conversation };
  });
  host.handle('pane.sleep', async ({ pane: target, force }, context) => {
    const pane = await context.pane(target);
    if (pane.state !== 'asleep') await refuseIfSleepCosts(pane, force);
    await putToSleep(pane);
    return paneInfo(pane);
  });

  host.on('takenOver', () => host.projects.panes().forEach(finishSetup));
  followConversations(host);
  followDirectories(host);
  forgiveShutdown(host);
  void host.ready.then(() => logoutWarning()).then((warning) => warning && host.warn(warning), log);
  wakeOnArrival(host);
  wakeOnUse(host);
}
