// A pattern from the config runs on text that a pane chooses, on the host's one thread. So it runs against a clock.
import { EventEmitter } from 'node:events';
import { createContext, Script } from 'node:vm';

export const MAX_MATCH_MS = 50;
/** More than one, since a busy machine can make any match late. */
const MAX_OVERRUNS = 3;

/** Says which pattern has been switched off. */
export const costlyPatterns = new EventEmitter<{ dropped: [source: string] }>();

const scope: { match?: () => RegExpExecArray | null } = {};
let runner: Script | undefined;

/** Too slow a match counts as none. `test`, `match` and `replace` all go through `exec`. */
export class BoundedPattern extends RegExp {
  private overruns = 0;

  override exec(text: string): RegExpExecArray | null {
    if (this.overruns >= MAX_OVERRUNS) return null;
    if (!runner) createContext(scope);
    runner ??= new Script('match()');
    scope.match = () => super.exec(text);
    try {
      return runner.runInContext(scope, { timeout: MAX_MATCH_MS });
    } catch {
      if (++this.overruns === MAX_OVERRUNS) costlyPatterns.emit('dropped', this.source);
      return null;
    }
  }
}
