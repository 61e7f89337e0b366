import { Mutex } from 'async-mutex';

/**
 * Never runs a task twice at once. A run that is under way may have missed what the caller has just seen, so calls that
 * come meanwhile share one more run, which has the arguments of the last of them.
 */
export function coalesced<Args extends unknown[], Result>(
  task: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  const mutex = new Mutex();
  let waiting: Promise<Result> | undefined;
  let latest: Args;
  return (...args) => {
    latest = args;
    waiting ??= mutex.runExclusive(() => {
      waiting = undefined;
      return task(...latest);
    });
    return waiting;
  };
}
