import { Cancelled } from '../../store/errors.ts';

/** Writing objects or a private index changes nothing that a user can see. */
export const changesSomething = ([command = '', ...rest]: string[]): boolean =>
  command === 'update-ref' ||
  (command === 'worktree' && rest[0] !== 'list') ||
  (command === 'read-tree' && rest.includes('-u') && rest.includes('--reset'));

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
