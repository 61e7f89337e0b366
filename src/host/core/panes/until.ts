import type { Pane } from './pane.ts';

/** Resolves to true as soon as `holds`, and to false if the time runs out, the pane closes or `signal` aborts. */
export function until(
  pane: Pane,
  holds: () => boolean,
  { timeoutMs, signal }: { timeoutMs?: number | undefined; signal?: AbortSignal } = {},
): Promise<boolean> {
  if (holds()) return Promise.resolve(true);
  return new Promise((resolve) => {
    const finish = (outcome: boolean) => {
      clearTimeout(timer);
      pane.off('evidence', check).off('closed', giveUp);
      signal?.removeEventListener('abort', giveUp);
      resolve(outcome);
    };
    const check = () => holds() && finish(true);
    const giveUp = () => finish(holds());
    const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
    pane.on('evidence', check).on('closed', giveUp);
    signal?.addEventListener('abort', giveUp);
  });
}

/** Resolves when the pane next shows something new or closes, or when the time runs out. */
export async function nextEvidence(pane: Pane, timeoutMs: number | undefined): Promise<void> {
  let looks = 0;
  await until(pane, () => looks++ > 0, { timeoutMs });
}
