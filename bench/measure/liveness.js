const LONGEST_FREEZE_MS = 2000;

/** Proves that busy panes are on screen and moving, by the counter that each prints after its name. */
export class Liveness {
  #since = performance.now();

  constructor(panes) {
    this.panes = panes.map(({ name }) => ({ name, counter: new RegExp(`${name}:(\\d+) `), changes: [] }));
  }

  observe(screen, at) {
    for (const pane of this.panes) {
      const value = pane.counter.exec(screen)?.[1];
      if (value === undefined || value === pane.value) continue;
      pane.value = value;
      pane.changes.push(at);
    }
  }

  /** Updates a second of the slowest pane. Throws if one was hidden or frozen. */
  slowestRate(until) {
    const rates = this.panes.map(({ name, changes }) => {
      const times = [this.#since, ...changes.filter((at) => at < until), until];
      const freeze = times.slice(1).reduce((longest, at, index) => Math.max(longest, at - times[index]), 0);
      if (changes.length < 2 || freeze > LONGEST_FREEZE_MS) {
        throw new Error(`${name} was off screen or frozen for ${Math.round(freeze)} ms`);
      }
      return (1000 * (times.length - 2)) / (until - this.#since);
    });
    return rates.length > 0 ? Math.min(...rates) : undefined;
  }
}
