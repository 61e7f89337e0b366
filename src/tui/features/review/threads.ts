import type { Comment } from '../../../protocol/diff.ts';
import type { WorktreeView } from '../../../protocol/view.ts';
import { messageOf } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';

/** The unresolved threads of a worktree's pull request. They come by themselves, so that no diff waits for the forge. */
export class Threads {
  placed: Comment[] = [];
  /** What they were last asked for. */
  private version = '';
  private problem = '';

  constructor(
    private readonly reader: { app: App; worktreeView: WorktreeView | undefined },
    private readonly changed: () => void,
  ) {}

  /** Asks for them again if the pull request or the files have changed. */
  follow(tree: string | undefined): void {
    const { app, worktreeView: worktree } = this.reader;
    const pr = worktree?.pr;
    const version = pr?.unresolved
      ? [pr.url, pr.state, pr.head, pr.updatedAt, pr.unresolved, pr.stale, tree ?? worktree?.tree].join()
      : '';
    if (version === this.version) return;
    this.version = version;
    const asked =
      worktree && version ? app.host.request('pr.threads', { worktree: worktree.name, tree }) : Promise.resolve([]);
    asked.then(
      (placed) => {
        if (version !== this.version) return;
        [this.placed, this.problem] = [placed, ''];
        this.changed();
      },
      (error) => {
        const problem = `The threads of #${pr?.number} may be out of date. ${messageOf(error)}`;
        if (problem !== this.problem) app.say(problem, 'warning');
        this.problem = problem;
      },
    );
  }
}
