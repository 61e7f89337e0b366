import type { Host } from '../../core/host.ts';
import { raiseAlerts } from './alerts.ts';
import { catchUpOnArrival } from './catch-up.ts';
import { keepAlertStates } from './preferences.ts';

export const attentionFollowers: ((host: Host) => void)[] = [keepAlertStates, raiseAlerts, catchUpOnArrival];
