import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../../store/errors.ts';
import type { OnChange } from '../../../worktree/watch.ts';
import { readWhole } from '../handover/memory-file.ts';
import { programFiles } from '../handover/program.ts';
import { log } from '../log.ts';
import type { Requester } from '../socket/requester.ts';
import type { FromWorker, JobInput, JobName, JobResult, Leaving, ToWorker } from './jobs.ts';
import { firstWorker, launchWorker, packageIsOurs } from './launch.ts';
import { Queues } from './queues.ts';

/** A worker that has jobs and says nothing for two of these intervals has stalled. */
const PING_MS = 10_000;
/** A worker that has had no job and nothing to watch for this long leaves, since it takes a third of canopy's memory. */
const IDLE_MS = 10_000;
const STOP_GRACE_MS = 1000;
const LOST = `canopy's worker stopped before it finished. Try again. If it keeps happening, run "canopy restart-host".`;

type Watch = Extract<ToWorker, { watch: unknown }>;

/** The host's child that runs git. It is started when there is work, and again if it dies or stalls. */
export class Worker extends EventEmitter<{ warning: [text: string]; withdrawn: [text: string]; lost: [] }> {
  private child: ChildProcess | undefined;
  private lastId = 0;
  private readonly pending = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  private readonly watches = new Map<number, { message: Watch; onChange: OnChange }>();
  readonly queues = new Queues();
  /** The scratch folders of workers that have left. */
  private readonly scratch = new Set<string>();
  private pulse: NodeJS.Timeout | undefined;
  private idle: NodeJS.Timeout | undefined;
  private pinged = false;
  private stopping = false;

  constructor() {
    super();
    if (firstWorker) this.adopt(firstWorker);
  }

  /** If the requester cancels before the job has made its first change, the job fails and makes none. */
  run<Name extends JobName>(job: Name, input: JobInput<Name>, requester?: Requester): Promise<JobResult<Name>> {
    const id = ++this.lastId;
    const unsubscribe = requester?.onCancel(() => this.child?.send({ id, cancel: true } satisfies ToWorker));
    return new Promise<JobResult<Name>>((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      this.pulse ??= setInterval(() => this.checkPulse(), PING_MS).unref();
      this.start()?.send({ id, job, input, cancellable: requester !== undefined } satisfies ToWorker);
    }).finally(unsubscribe);
  }

  /** Calls back when a worktree's files may have changed. Returns a function that stops it. */
  watch(watch: Watch['watch'], onChange: OnChange): () => void {
    const message = { id: ++this.lastId, watch };
    this.start()?.send(message);
    this.watches.set(message.id, { message, onChange });
    return () => {
      this.watches.delete(message.id);
      this.child?.send({ id: message.id, unwatch: true } satisfies ToWorker);
      this.leaveLater();
    };
  }

  /** Ends the worker when the host stops. A job that comes meanwhile starts no other, and may never be answered. */
  async stop(): Promise<void> {
    const { child } = this;
    this.stopping = true;
    const timer = setTimeout(() => child?.kill('SIGKILL'), STOP_GRACE_MS);
    const exited = new Promise((resolve) => child?.on('exit', resolve).kill('SIGTERM') || resolve(undefined));
    const removals = [...this.scratch].map((folder) => rm(folder, { recursive: true, force: true }));
    await Promise.race([Promise.allSettled([exited, ...removals]), delay(2 * STOP_GRACE_MS)]);
    clearTimeout(timer);
  }

  private start(): ChildProcess | undefined {
    if (!this.child && !this.stopping)
      this.adopt(launchWorker(packageIsOurs() ? undefined : readWhole(programFiles().worker)));
    return this.child;
  }

  private adopt(child: ChildProcess): void {
    this.child = child;
    child.on('message', (message: FromWorker) => this.receive(message));
    child.on('error', () => this.lose(child)).on('exit', () => this.lose(child));
    for (const { message } of this.watches.values()) child.send(message);
    this.leaveLater();
  }

  private get isIdle(): boolean {
    return this.pending.size + this.watches.size === 0;
  }

  private leaveLater(): void {
    clearTimeout(this.idle);
    if (this.isIdle) this.idle = setTimeout(() => this.offerLeave(), IDLE_MS).unref();
  }

  /** The worker may have work of its own, in which case its answer leads to another offer later. */
  private offerLeave(): void {
    const { child } = this;
    if (!child || !this.isIdle) return;
    const id = ++this.lastId;
    const resolve = (leaving: Leaving) => {
      if (!leaving || id !== this.lastId || this.stopping) return;
      for (const folder of leaving.scratch) this.scratch.add(folder);
      this.child = undefined;
      // Asked to end, it would remove the scratch folders, whose trees the host goes on using.
      child.kill('SIGKILL');
    };
    this.pending.set(id, { resolve, reject: () => {} });
    child.send({ id, mayLeave: true } satisfies ToWorker);
  }

  private receive({ id, result, userError, failure, warning, withdrawn }: FromWorker): void {
    this.pinged = false;
    if (warning) this.emit('warning', warning);
    if (withdrawn) this.emit('withdrawn', withdrawn);
    this.watches.get(id)?.onChange(result as never);
    const waiter = this.pending.get(id);
    this.pending.delete(id);
    if (userError !== undefined) waiter?.reject(new UserError(userError));
    else if (failure !== undefined) waiter?.reject(new Error(failure));
    else waiter?.resolve(result as never);
    if (waiter && this.child) this.leaveLater();
  }

  private checkPulse(): void {
    if (!this.child || this.pending.size === 0) {
      clearInterval(this.pulse);
      this.pulse = undefined;
      return;
    }
    if (this.pinged) return this.lose(this.child);
    this.pinged = true;
    this.child.send({ id: 0, ping: true } satisfies ToWorker);
  }

  private lose(child: ChildProcess): void {
    if (this.child !== child || this.stopping) return;
    log('The worker stopped or stalled. The next job starts another.');
    child.kill('SIGKILL');
    this.child = undefined;
    this.pinged = false;
    for (const { reject } of this.pending.values()) reject(new UserError(LOST));
    const wasBusy = this.pending.size > 0;
    this.pending.clear();
    if (wasBusy) this.emit('lost');
  }
}
