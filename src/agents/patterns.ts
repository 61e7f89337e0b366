// The patterns in an agent's config. They run on text that a pane chooses, so a slow one is stopped by a time limit.
import { EventEmitter } from 'node:events';
import { createContext, Script } from 'node:vm';

export const MAX_MATCH_MS = 50;
/** A pattern is switched off only after several overruns, since a busy machine can make any match late. */
const MAX_OVERRUNS = 3;

/** Says which pattern has been switched off. */
export const costlyPatterns = new EventEmitter<{ dropped: [source: string] }>();

const scope: { work?: () => unknown } = {};
let runner: Script | undefined;

/** Runs synchronous work, and throws if it takes longer than `timeout` milliseconds. */
export function withTimeLimit<Result>(timeout: number, work: () => Result): Result {
  if (!runner) createContext(scope);
  runner ??= new Script('work()');
  scope.work = work;
  return runner.runInContext(scope, { timeout });
}

/** A pattern whose match counts as none if it takes too long. `test`, `match` and `replace` all go through `exec`. */
export class BoundedPattern extends RegExp {
  private overruns = 0;

  override exec(text: string): RegExpExecArray | null {
    if (this.overruns >= MAX_OVERRUNS) return null;
    try {
      return withTimeLimit(MAX_MATCH_MS, () => super.exec(text));
    } catch {
      if (++this.overruns === MAX_OVERRUNS) costlyPatterns.emit('dropped', this.source);
      return null;
    }
  }
}

export type PatternClass = new (source: string, flags: string) => RegExp;

/** `^` and `$` match at each line. A leading `(?i)` ignores case, `(?u)` turns on Unicode mode, and `(?iu)` does both. */
export function compilePattern(source: string, Pattern: PatternClass = RegExp): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([iu]+)\)/.exec(source) ?? [];
  return new Pattern(source.slice(prefix.length), `${flags}m`);
}
