import { Cancelled } from '../../store/refusal.ts';
import type { Client } from './client.ts';

/** Whoever made one request: it is told what the request waits for, and may cancel it. */
export class Requester {
  private readonly withdrawal = new AbortController();
  private signal: AbortSignal | undefined;

  constructor(private readonly client: Client) {}

  /** Aborts when the request is cancelled or its client goes. */
  get cancelled(): AbortSignal {
    this.signal ??= AbortSignal.any([this.withdrawal.signal, this.client.gone]);
    return this.signal;
  }

  cancel(): void {
    this.withdrawal.abort();
  }

  /** Call before an action's first change. */
  throwIfCancelled(): void {
    if (this.cancelled.aborted) throw new Cancelled();
  }

  /** Tells the client what it waits for, if that lasts. Returns the function to call when the wait is over. */
  waitsFor(what: () => string, afterMs: number): () => void {
    let told = '';
    const timer = setInterval(() => {
      const text = `Waiting for ${what()}.`;
      if (text !== told && !this.cancelled.aborted) this.client.send('notice', { text, tone: 'plain' });
      told = text;
    }, afterMs);
    return () => clearInterval(timer);
  }
}
