import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { heapFlags } from '../../../runtime/heap.ts';
import { UserError } from '../../../store/errors.ts';
import type { OnChange } from '../../../worktree/watch.ts';
import { inherited } from '../handover/inheritance.ts';
import { readWhole } from '../handover/memory-file.ts';
import { programFiles } from '../handover/program.ts';
import { log } from '../log.ts';
import type { Requester } from '../socket/requester.ts';
import type { FromWorker, JobInput, JobName, JobResult, ToWorker } from './jobs.ts';
import { Queues } from './queues.ts';

/** A worker that has jobs and says nothing for two of these intervals has stalled. */
const PING_MS = 10_000;
const STOP_GRACE_MS = 1000;
const LOST = `canopy's worker stopped before it finished. Try again. If it keeps happening, run "canopy restart-host".`;

/** The Node that runs the host may have been uninstalled since. Linux still has it; elsewhere the PATH has to do. */
const nodeProgram = (): string => [process.execPath, `/proc/${process.pid}/exe`].find(existsSync) ?? 'node';

type Watch = Extract<ToWorker, { watch: unknown }>;

/** The host's child that runs git and reads the process table. It is started again if it dies or stalls. */
export class Worker extends EventEmitter<{ warning: [text: string]; lost: [] }> {
  /** Whether the package is still known to hold this host's version. */
  private packageIsOurs = !inherited?.isRevival;
  private child: ChildProcess | undefined;
  private lastId = 0;
  private readonly pending = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  private readonly watches = new Map<number, { message: Watch; onChange: OnChange }>();
  readonly queues = new Queues();
  private pinged = false;
  private stopping = false;

  constructor() {
    super();
    setInterval(() => this.checkPulse(), PING_MS).unref();
  }

  /** If the requester cancels before the job has made its first change, the job fails and makes none. */
  run<Name extends JobName>(job: Name, input: JobInput<Name>, requester?: Requester): Promise<JobResult<Name>> {
    const id = ++this.lastId;
    const unsubscribe = requester?.onCancel(() => this.child?.send({ id, cancel: true } satisfies ToWorker));
    return new Promise<JobResult<Name>>((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      this.start().send({ id, job, input, cancellable: requester !== undefined } satisfies ToWorker);
    }).finally(unsubscribe);
  }

  /** Calls back when a worktree's files may have changed. Returns a function that stops it. */
  watch(watch: Watch['watch'], onChange: OnChange): () => void {
    const message = { id: ++this.lastId, watch };
    this.start().send(message);
    this.watches.set(message.id, { message, onChange });
    return () => {
      this.watches.delete(message.id);
      this.child?.send({ id: message.id, unwatch: true } satisfies ToWorker);
    };
  }

  start(): ChildProcess {
    if (this.child) return this.child;
    // The first worker starts from the launcher's code cache. By the time of a later one, the package may have changed.
    const { worker } = programFiles();
    const piped = this.packageIsOurs ? undefined : readWhole(worker);
    this.packageIsOurs = false;
    const script = piped ? ['-'] : [join(__dirname, '../bin/canopy.js'), '--be-worker'];
    const child = spawn(nodeProgram(), [...heapFlags(1), ...script], {
      // The host's standard output may lead to a keeper, which waits for it to close.
      stdio: ['pipe', 2, 2, 'ipc'],
      cwd: '/',
      serialization: 'advanced',
    });
    // A worker that dies before it has read its program is noticed by its exit.
    child.stdin?.on('error', () => {}).end(piped);
    this.child = child;
    child.on('message', (message: FromWorker) => this.receive(message));
    child.on('error', () => this.lose(child)).on('exit', () => this.lose(child));
    for (const { message } of this.watches.values()) child.send(message);
    return child;
  }

  /** Ends the worker when the host stops. A job that comes meanwhile starts no other, and may never be answered. */
  async stop(): Promise<void> {
    const { child } = this;
    if (!child) return;
    this.stopping = true;
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    const exited = new Promise((resolve) => child.on('exit', resolve).kill('SIGTERM') || resolve(undefined));
    await Promise.race([exited, delay(2 * STOP_GRACE_MS)]);
    clearTimeout(timer);
  }

  private receive({ id, result, userError, failure, warning }: FromWorker): void {
    this.pinged = false;
    if (warning) this.emit('warning', warning);
    this.watches.get(id)?.onChange(result as never);
    const waiter = this.pending.get(id);
    this.pending.delete(id);
    if (userError !== undefined) waiter?.reject(new UserError(userError));
    else if (failure !== undefined) waiter?.reject(new Error(failure));
    else waiter?.resolve(result as never);
  }

  private checkPulse(): void {
    if (!this.child || this.pending.size === 0) return;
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
