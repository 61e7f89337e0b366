import { Mutex } from 'async-mutex';

const mutexes = new Map<string, Mutex>();

/** Runs the tasks that name the same thing, such as a directory, one by one. */
export async function withMutex<T>(name: string, task: () => Promise<T>): Promise<T> {
  const mutex = mutexes.get(name) ?? new Mutex();
  mutexes.set(name, mutex);
  try {
    return await mutex.runExclusive(task);
  } finally {
    if (!mutex.isLocked() && mutexes.get(name) === mutex) mutexes.delete(name);
  }
}
