import type { attentionRequests } from '../../../protocol/requests/attention.ts';
import type { Handlers } from '../../core/socket/context.ts';
import { attend } from '../attention/attend.ts';
import { alertStates, setAlertStates } from '../attention/preferences.ts';

export const attentionHandlers: Handlers<typeof attentionRequests> = {
  'attention.next': (_, { viewer }) => attend(viewer),
  async 'attention.states'({ pane: target, states }, context) {
    const pane = await context.pane(target);
    if (states) await setAlertStates(pane, states === 'default' ? undefined : states);
    return { pane: pane.name, states: alertStates(pane) };
  },
};
