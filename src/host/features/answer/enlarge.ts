// Agents fit a dialog to their pane by leaving parts of it out. Given a larger pane, they draw all of it.
import { setTimeout as delay } from 'node:timers/promises';
import type { Asking } from '../../../detect/asking.ts';
import type { Dialog } from '../../../detect/screen/question.ts';
import type { Pane } from '../../core/panes/pane.ts';

const LARGE = { cols: 170, rows: 100 };
const LOOK_AGAIN_MS = 25;
/** A reading must stand this long, since a program may redraw in several steps. */
const SETTLED_MS = 250;
/** How long a program may take to redraw after a resize or a key. */
const REDRAW_MS = 3000;

/** Whether a larger pane may show more of the dialog, or its subject without the breaks that wrapping has added. */
export const isCramped = ({ cutOff, subject, width }: Dialog): boolean =>
  cutOff || (width < LARGE.cols && Boolean(subject?.includes('\n')));

/** Looks at the pane until `holds`, and returns false if the time runs out first. */
export async function watch(holds: () => boolean, timeoutMs = REDRAW_MS): Promise<boolean> {
  for (const began = performance.now(); !holds(); ) {
    if (performance.now() - began > timeoutMs) return false;
    await delay(LOOK_AGAIN_MS);
    // Output that came while the timer ran is read first.
    await new Promise(setImmediate);
  }
  return true;
}

/** Waits until the program has drawn something, and its dialog has then stood still. */
async function redrawn(pane: Pane, isEnough: (asking: Asking) => boolean): Promise<void> {
  const blank = pane.emulator.screen();
  let last = { text: '', at: 0 };
  await watch(() => {
    const asking = pane.monitor?.asking();
    const text = pane.emulator.screen() === blank ? '' : (asking?.shown.text ?? '');
    if (text !== last.text) last = { text, at: performance.now() };
    if (!asking || !text) return pane.state !== 'waiting';
    return performance.now() - last.at >= (isEnough(asking) ? SETTLED_MS : SETTLED_MS * 4);
  });
}

/** Runs `act` while the pane shows its whole dialog, if a larger size makes it do so. */
export async function withWholeDialog<T>(pane: Pane, needed: boolean, act: () => Promise<T>): Promise<T> {
  const { cols, rows } = pane.emulator;
  if (!needed || (cols >= LARGE.cols && rows >= LARGE.rows)) return act();
  pane.holdSize({ cols: Math.max(cols, LARGE.cols), rows: Math.max(rows, LARGE.rows) });
  try {
    await redrawn(pane, ({ shown }) => !shown.cutOff);
    return await act();
  } finally {
    pane.holdSize(undefined);
    await redrawn(pane, () => true);
  }
}

/** Returns the pane's open dialog. One that is being redrawn, or has just had a key, is waited for. */
export async function steadyAsking(pane: Pane): Promise<Asking | undefined> {
  await watch(() => pane.monitor?.asking() !== undefined || !pane.monitor?.look().dialog);
  return pane.pty && pane.monitor?.asking();
}
