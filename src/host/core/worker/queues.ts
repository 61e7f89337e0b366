import { Mutex } from 'async-mutex';
import { Cancelled } from '../../../store/errors.ts';
import type { Requester } from '../socket/requester.ts';

const TELL_AFTER_MS = 1500;

export interface QueueEntry {
  /** Completes "Waiting for …" for the tasks behind this one, as in "the merge of fix". */
  doing: string;
  /** The requester is told what it waits for. If it cancels or goes meanwhile, the task never starts. */
  requester?: Requester | undefined;
}

/** Named queues, each of which runs one task at a time, in the order of arrival. */
export class Queues {
  private readonly queues = new Map<string, { mutex: Mutex; doing: string }>();

  run<Result>(name: string, { doing, requester }: QueueEntry, task: () => Result | Promise<Result>): Promise<Result> {
    const queue = this.queues.get(name) ?? { mutex: new Mutex(), doing };
    this.queues.set(name, queue);
    return new Promise((resolve, reject) => {
      requester?.throwIfCancelled();
      const stopTelling = requester?.waitsFor(() => queue.doing, TELL_AFTER_MS);
      const unsubscribe = requester?.onCancel(() => {
        stopWaiting();
        reject(new Cancelled());
      });
      const stopWaiting = () => {
        stopTelling?.();
        unsubscribe?.();
      };
      queue.mutex
        .runExclusive(() => {
          stopWaiting();
          requester?.throwIfCancelled();
          queue.doing = doing;
          return task();
        })
        .then(resolve, reject)
        .finally(() => {
          if (!queue.mutex.isLocked() && this.queues.get(name) === queue) this.queues.delete(name);
        });
    });
  }
}
