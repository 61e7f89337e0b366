import { setTimeout as delay } from 'node:timers/promises';

/** After this long, the next job starts beside the one that is running. */
const HEAD_START_MS = 250;
const LEAST_PATIENCE_MS = 4000;
/** Where every job is slow, as in a very large repository, one is overdue only if it is this much slower than the rest. */
const OVERDUE_FACTOR = 4;

export type Outcome<Value> = PromiseSettledResult<Value> | { status: 'overdue' };

/**
 * Runs jobs one after another, but lets none hold up the rest. A job that is overdue is left running. Unless
 * `othersAreWaiting`, nothing is overdue until some job has succeeded, since giving up would leave nothing to report.
 */
export async function runPatiently<Value>(
  jobs: (() => Promise<Value>)[],
  othersAreWaiting = false,
): Promise<Outcome<Value>[]> {
  const outcomes: Outcome<Value>[] = jobs.map(() => ({ status: 'overdue' }));
  const running = new Set<Promise<void>>();
  const wait = (ms: number) => delay(ms, true, { ref: false });
  let slowestMs = othersAreWaiting ? 0 : undefined;
  for (const [index, job] of jobs.entries()) {
    const began = performance.now();
    const done: Promise<void> = Promise.allSettled([job()]).then(([outcome]) => {
      outcomes[index] = outcome;
      if (outcome.status === 'fulfilled') slowestMs = Math.max(slowestMs ?? 0, performance.now() - began);
      running.delete(done);
    });
    running.add(done);
    await Promise.race([done, wait(HEAD_START_MS)]);
  }
  while (running.size > 0) {
    const deadline = slowestMs === undefined ? [] : [wait(Math.max(LEAST_PATIENCE_MS, OVERDUE_FACTOR * slowestMs))];
    if (await Promise.race([...running, ...deadline])) break;
  }
  return [...outcomes];
}
