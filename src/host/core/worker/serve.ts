import { closeSync, readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { keepHeapTidySoon, noteWork } from '../../../runtime/heap.ts';
import { messageOf, UserError, withRemedy } from '../../../store/errors.ts';
import { changesFinished } from '../../../worktree/checkout/change-files.ts';
import { Cancellation } from '../../../worktree/git/cancellation.ts';
import { endReadingGits } from '../../../worktree/git/process.ts';
import { notices } from '../../../worktree/notices.ts';
import { isMaintaining } from '../../../worktree/store/maintain.ts';
import { ownScratch, removeOwnScratch } from '../../../worktree/store/scratch.ts';
import { watchWorktree } from '../../../worktree/watch.ts';
import { log } from '../log.ts';
import type { FromWorker, Jobs, Leaving, ToWorker } from './jobs.ts';

/** A change to the user's files that is still under way after this is put right by the next host. */
const LAST_CHANGE_MS = 800;

// Without a callback, a write to a host that has just gone would be an uncaught error.
const send = (message: FromWorker) => process.send?.(message, () => {});
const watches = new Map<number, () => void>();
const cancellations = new Map<number, Cancellation>();

async function run(jobs: Jobs, { id, job, input, cancellable }: Extract<ToWorker, { job: unknown }>): Promise<void> {
  try {
    if (cancellable) {
      const cancellation = new Cancellation();
      cancellations.set(id, cancellation);
      Object.assign(input as object, { cancellation });
    }
    send({ id, result: await jobs[job](input as never) });
  } catch (thrown) {
    const error = withRemedy(thrown);
    if (!(error instanceof UserError)) log(error);
    send(error instanceof UserError ? { id, userError: error.message } : { id, failure: messageOf(error) });
  } finally {
    cancellations.delete(id);
    noteWork();
  }
}

/** A job may have left a program or a file operation running behind it. */
function leaving(): Leaving {
  const isBusy = isMaintaining() || process.getActiveResourcesInfo().some((kind) => /Process|Req/.test(kind));
  return isBusy ? undefined : { scratch: ownScratch() };
}

function receive(jobs: Jobs, message: ToWorker): void {
  const { id } = message;
  const answer = (result: unknown) => send({ id, result });
  if ('job' in message) void run(jobs, message);
  else if ('cancel' in message) cancellations.get(id)?.cancel();
  else if ('watch' in message) watches.set(id, watchWorktree(message.watch, answer));
  else if ('ping' in message) send({ id });
  else if ('mayLeave' in message) answer(leaving());
  else {
    watches.get(id)?.();
    watches.delete(id);
  }
}

/** Makes this process the worker: it runs the jobs that the host sends, until the host goes. */
export function serveJobs(jobs: Jobs): void {
  // node-pty's masters are inherited by the host's children. Held here, they would keep closed panes from hanging up.
  for (const descriptor of readdirSync('/dev/fd').map(Number))
    if (descriptor > 2 && isatty(descriptor)) closeSync(descriptor);

  process.title = 'canopy worker';
  keepHeapTidySoon();
  for (const event of ['disconnect', 'SIGTERM']) {
    process.on(event, async () => {
      for (const cancellation of cancellations.values()) cancellation.cancel();
      await Promise.race([changesFinished(), delay(LAST_CHANGE_MS)]);
      endReadingGits();
      removeOwnScratch();
      process.exit(0);
    });
  }
  process.on('SIGUSR1', () => {});
  process.on('exit', endReadingGits);

  notices.on('log', log);
  notices.on('warning', (warning) => send({ id: 0, warning }));
  notices.on('withdrawn', (withdrawn) => send({ id: 0, withdrawn }));
  process.on('message', (message: ToWorker) => receive(jobs, message));
}
