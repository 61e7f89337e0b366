import { setTimeout as delay } from 'node:timers/promises';
import type { Pane } from './pane.ts';

/** Agents take an Enter that comes hard on the heels of typed text as part of a paste. Codex does so for 120 ms. */
const ENTER_GAP_MS = 200;
/** An agent that has not shown the text by then may never do so. */
const ECHO_MS = 2000;
const LOOK_AGAIN_MS = 20;
/** Text that is read together with the Enter before it can make that a line break too. */
const AFTER_ENTER_MS = 50;

/**
 * Resolves when an agent will take Enter as Enter. The gap counts from when its draft last changed, since a busy agent
 * reads text long after it was written. `isWhole` says whether a draft is all that was typed.
 */
export async function textSettled(pane: Pane, isWhole = (draft: string) => draft !== ''): Promise<void> {
  const { agent, monitor } = pane;
  if (!agent || !monitor) return;
  const gapMs = Math.max(ENTER_GAP_MS, agent.enterDelayMs);
  const { key, enter } = monitor.explain().msSince;
  if (key === null || key > (enter ?? Infinity) || key > ECHO_MS + gapMs) return;
  const began = performance.now();
  let shown = { draft: monitor.look().draft, at: began };
  while (pane.monitor === monitor) {
    await delay(LOOK_AGAIN_MS);
    // Output that came while the timer ran is read first.
    await new Promise(setImmediate);
    const { draft, input } = monitor.look();
    const now = performance.now();
    if (draft !== shown.draft) shown = { draft, at: now };
    if (now - shown.at >= gapMs && (input === 'absent' || isWhole(draft))) return;
    if (now - began >= ECHO_MS + gapMs) return;
  }
}

/** Resolves when text that was held behind an Enter may follow it. */
export async function pastEnter({ monitor }: Pane): Promise<void> {
  const sinceMs = monitor?.explain().msSince.enter ?? Infinity;
  if (sinceMs < AFTER_ENTER_MS) await delay(AFTER_ENTER_MS - sinceMs);
}
