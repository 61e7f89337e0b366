import { Cancelled } from '../../../store/errors.ts';
import type { Client } from './client.ts';

/** Whoever made one request: it is told what the request waits for, and may cancel it. */
export class Requester {
  private readonly withdrawal = new AbortController();

  constructor(
    private readonly client: Client,
    private readonly hostStopping: AbortSignal,
  ) {}

  cancel(): void {
    this.withdrawal.abort();
  }

  /**
   * Calls back when the request is cancelled, its client goes or the host stops. Returns a function that
   * unsubscribes.
   */
  onCancel(listener: () => void): () => void {
    const { signals } = this;
    for (const signal of signals) signal.addEventListener('abort', listener);
    return () => {
      for (const signal of signals) signal.removeEventListener('abort', listener);
    };
  }

  /** Call before an action's first change. */
  throwIfCancelled(): void {
    if (this.isCancelled) throw new Cancelled();
  }

  /** Tells the client what it waits for, if that lasts. Returns the function to call when the wait is over. */
  waitsFor(what: () => string, afterMs: number): () => void {
    let told = '';
    const timer = setInterval(() => {
      const text = `Waiting for ${what()}.`;
      if (text !== told && !this.isCancelled) this.client.send('notice', { text, tone: 'plain' });
      told = text;
    }, afterMs);
    return () => clearInterval(timer);
  }

  private get isCancelled(): boolean {
    return this.signals.some(({ aborted }) => aborted);
  }

  /** The signals are not joined with `AbortSignal.any`, which leaks for as long as the longest-lived of them. */
  private get signals(): AbortSignal[] {
    return [this.withdrawal.signal, this.client.gone, this.hostStopping];
  }
}
