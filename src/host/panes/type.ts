import { setTimeout as delay } from 'node:timers/promises';
import type { Pane } from './pane.ts';

/** Agents take an Enter that comes hard on the heels of text as part of a paste. */
const ENTER_GAP_MS = 200;

/** Types raw text. If `guarded`, an agent that shows a dialog gets nothing, and Enter only goes to an input prompt. */
export async function typeInto(
  panes: Pane[],
  text: string,
  { enter, guarded }: { enter: boolean; guarded: boolean },
): Promise<{ typed: string[]; heldOut: string[] }> {
  if (!guarded) for (const pane of panes) pane.mustBeRunning();
  const mayTake = (pane: Pane, submits: boolean) => {
    const look = guarded && pane.agent ? pane.monitor?.look() : undefined;
    return pane.pty !== undefined && !look?.dialog && !(submits && look?.input === 'absent');
  };
  const type = async (pane: Pane) => {
    if (!mayTake(pane, enter || /[\r\n]/.test(text))) return false;
    pane.write(Buffer.from(text));
    if (!enter) return true;
    if (pane.agent && text) await delay(Math.max(ENTER_GAP_MS, pane.agent.enterDelayMs));
    if (!mayTake(pane, true)) return false;
    pane.send({ type: 'key', key: 'Enter', mods: 0 });
    return true;
  };
  const took = await Promise.all(panes.map(type));
  const names = (outcome: boolean) => panes.filter((_, index) => took[index] === outcome).map((pane) => pane.name);
  return { typed: names(true), heldOut: names(false) };
}
