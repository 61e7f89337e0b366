import { Cancelled } from '../../store/refusal.ts';

const CHANGING_COMMANDS = ['update-ref', 'merge', 'commit', 'reset', 'checkout', 'checkout-index'];

/** Writing objects or a private index, or rehearsing a transaction, changes nothing that a user can see. */
export const changesSomething = ([command = '', ...rest]: string[], input: unknown): boolean =>
  (CHANGING_COMMANDS.includes(command) && !(typeof input === 'string' && input.endsWith('\nabort\n'))) ||
  (command === 'worktree' && rest[0] !== 'list') ||
  (command === 'read-tree' && rest.includes('-u') && !rest.includes('-n'));

/** A job can be cancelled until it makes its first change. From then on it runs to its end, so none is left half done. */
export class Cancellation {
  private state: 'preparing' | 'cancelled' | 'begun' = 'preparing';

  cancel(): void {
    if (this.state === 'preparing') this.state = 'cancelled';
  }

  /** Throws if the job was cancelled. A job whose first change is not a git command must call this before it. */
  begin(): void {
    if (this.state === 'cancelled') throw new Cancelled();
    this.state = 'begun';
  }

  beforeGit(changes: boolean): void {
    if (this.state === 'cancelled' || changes) this.begin();
  }
}
