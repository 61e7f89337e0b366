// A prompt may give an agent a key, which canopy knows for one only once it is in a `.env` file.
import { setTimeout as delay } from 'node:timers/promises';
import { coalesced } from '../../panes/coalesced.ts';
import { relearnBeforeFinalMasking } from '../../panes/env-files.ts';
import { secrets } from '../../panes/secrets.ts';
import type { Host } from './host.ts';
import { log } from './log.ts';

const WAIT_MS = 50;

/**
 * Has a feature mask what it has stored when the host learns a credential, and at the latest when the host stops. The
 * wait lets one masking serve many values, since a search learns from one file after another.
 */
export function onNewSecrets(host: Host, maskAgain: () => unknown, waitMs = WAIT_MS): void {
  let maskedAt = 0;
  const catchUp = coalesced(async () => {
    if (maskedAt === secrets.generation) return;
    maskedAt = secrets.generation;
    await maskAgain();
  });
  const catchUpSoon = coalesced(() => Promise.all([host.ready, delay(waitMs)]).then(catchUp));
  secrets.on('learnt', () => catchUpSoon().catch(log));
  host.hook('stopping', () => relearnBeforeFinalMasking().then(catchUp));
}
