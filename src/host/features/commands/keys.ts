import { setTimeout as delay } from 'node:timers/promises';
import type { KeyEvent } from '../../../terminal/input.ts';
import { textSettled } from '../../core/panes/input.ts';
import type { Pane } from '../../core/panes/pane.ts';

/** A program would take an Escape and a key that arrive together for Alt and that key. */
const AFTER_ESCAPE_MS = 60;

const isAsking = (pane: Pane) => pane.agent !== undefined && (pane.state === 'waiting' || pane.monitor?.look().dialog);

/** Returns whether every key was pressed. If `guarded`, none goes to an agent's dialog, which it might answer. */
export async function pressKeys(pane: Pane, keys: KeyEvent[], guarded: boolean): Promise<boolean> {
  if (!guarded) pane.mustBeRunning();
  for (const [index, key] of keys.entries()) {
    const before = keys[index - 1];
    if (before?.key === 'Escape') await delay(AFTER_ESCAPE_MS);
    if (before && key.key === 'Enter') await textSettled(pane);
    if (!pane.pty || (guarded && (pane.revivesAgent || isAsking(pane)))) return false;
    pane.input.send(key);
    await pane.input.held.waitForUnlock();
  }
  return true;
}
