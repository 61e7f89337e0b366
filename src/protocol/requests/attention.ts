import { z } from 'zod';
import { ALERT_STATES, type AlertState } from '../alerts.ts';
import { request, target } from './request.ts';

export const attentionRequests = {
  /** Focuses the pane that most needs its user, and returns whether there is one. */
  'attention.next': request({}).returns<boolean>(),
  /** Sets the states that a pane alerts on, and returns them. `default` is what the config says. */
  'attention.states': request({
    pane: target,
    states: z.union([z.literal('default'), z.array(z.enum(ALERT_STATES))]).optional(),
  }).returns<{ pane: string; states: AlertState[] }>(),
};
