import { setTimeout as delay } from 'node:timers/promises';
import { type Keystroke, mayTake } from '../prompts/guard.ts';
import type { Pane } from './pane.ts';

/** Agents take an Enter that comes hard on the heels of text as part of a paste. */
const ENTER_GAP_MS = 200;

const keystrokeOf = (piece: string): Keystroke =>
  /^[\r\n]$/.test(piece) ? 'enter' : /^[\x03\x1b]$/.test(piece) ? 'interrupt' : 'text';

/** Types raw text. If `guarded`, agents are looked at before each line and each Enter, as in a broadcast. */
export async function typeInto(
  panes: Pane[],
  text: string,
  { enter, guarded }: { enter: boolean; guarded: boolean },
): Promise<{ typed: string[]; heldOut: string[] }> {
  if (!guarded) for (const pane of panes) pane.mustBeRunning();
  const type = async (pane: Pane) => {
    const { agent } = pane;
    const pause = () => agent && delay(Math.max(ENTER_GAP_MS, agent.enterDelayMs));
    const may = (stroke: Keystroke) =>
      pane.pty !== undefined && (!guarded || mayTake(pane, stroke, { midLine: false }));
    const pieces = (guarded && agent ? text.split(/([\r\n])/) : [text]).filter(Boolean);
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) await pause();
      if (!may(keystrokeOf(piece))) return false;
      pane.write(Buffer.from(piece));
    }
    if (!enter) return pane.pty !== undefined;
    if (text) await pause();
    if (!may('enter')) return false;
    pane.send({ type: 'key', key: 'Enter', mods: 0 });
    return true;
  };
  const took = await Promise.all(panes.map(type));
  const names = (outcome: boolean) => panes.filter((_, index) => took[index] === outcome).map((pane) => pane.name);
  return { typed: names(true), heldOut: names(false) };
}
