const TICK_MS = 5;
/** OpenSSH's channel window: how much it accepts from a program before it makes it wait. */
const BUFFER_BYTES = 2 * 1024 * 1024;

/** A slow ssh connection from a pty to its terminal. It limits bandwidth and adds no delay of its own. */
export class SlowLink {
  #queue = [];
  #queuedBytes = 0;
  #timer;

  constructor(pty, bitsPerSecond, deliver) {
    this.pty = pty;
    let last = performance.now();
    this.#timer = setInterval(() => {
      const now = performance.now();
      let budget = Math.floor(((now - last) * bitsPerSecond) / 8000);
      last = now;
      while (budget > 0 && this.#queue.length > 0) {
        const chunk = this.#queue.shift();
        const part = chunk.subarray(0, budget);
        if (part.length < chunk.length) this.#queue.unshift(chunk.subarray(budget));
        budget -= part.length;
        this.#queuedBytes -= part.length;
        deliver(part);
      }
      if (this.#queuedBytes < BUFFER_BYTES) pty.resume();
    }, TICK_MS);
  }

  send(bytes) {
    this.#queue.push(bytes);
    this.#queuedBytes += bytes.length;
    if (this.#queuedBytes >= BUFFER_BYTES) this.pty.pause();
  }

  close() {
    clearInterval(this.#timer);
    this.pty.resume();
  }
}
