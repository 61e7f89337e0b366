import type { restoreRequests } from '../../../protocol/requests/restore.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Handlers } from '../../core/socket/context.ts';
import { putToSleep, refuseIfSleepCosts, restartPane } from '../restore/sleep.ts';

export const restoreHandlers: Handlers<typeof restoreRequests> = {
  async 'pane.restart'({ pane: target, env }, context) {
    const pane = await context.pane(target);
    await context.reloadConfig();
    const conversation = await restartPane(pane, context.client.env, env);
    return { ...paneInfo(pane), conversation };
  },
  async 'pane.sleep'({ pane: target, force }, context) {
    const pane = await context.pane(target);
    if (pane.state !== 'asleep') await refuseIfSleepCosts(pane, force);
    await putToSleep(pane);
    return paneInfo(pane);
  },
};
