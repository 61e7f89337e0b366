import type { resourceRequests } from '../../../protocol/requests/resources.ts';
import type { Handlers } from '../../core/socket/context.ts';
import { governor } from '../resources/governor.ts';
import { killProcess, listProcesses } from '../resources/process-list.ts';

export const resourceHandlers: Handlers<typeof resourceRequests> = {
  'host.profile': (_, { host }) => governor.look(host),
  async 'process.list'({ pane, all }, context) {
    const { host } = context;
    if (pane !== undefined) return listProcesses(host, [await context.pane(pane)]);
    return listProcesses(host, all ? host.projects.panes() : (await context.project()).panes);
  },
  'process.kill': (request, { host }) => killProcess(host, request),
};
