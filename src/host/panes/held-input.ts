/** Keeps a pane's input in order while an Enter waits: whatever is typed meanwhile goes after it. */
export class HeldInput {
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  get busy(): boolean {
    return this.waiting > 0;
  }

  /** Resolves once all that is held now has been dealt with. */
  get drained(): Promise<unknown> {
    return this.last;
  }

  /** Runs `step` after the earlier ones. */
  add<Result>(step: () => Promise<Result>): Promise<Result> {
    this.waiting++;
    const result = this.last.then(step).finally(() => this.waiting--);
    this.last = result.catch(() => {});
    return result;
  }
}
