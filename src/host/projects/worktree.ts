import type { Badge, WorktreeView } from '../../protocol/view.ts';
import { messageOf } from '../../store/refusal.ts';
import type { Pane } from '../panes/pane.ts';
import type { Program } from '../panes/program.ts';
import type { Requester } from '../socket/requester.ts';
import type { Project } from './project.ts';
import type { SavedWorktree } from './saved-project.ts';

/** A linked checkout that canopy made or opened. It outlives its panes; with none, it is parked. */
export class Worktree {
  readonly name: string;
  path: string;
  readonly program: Program;
  readonly createdAt: number;
  readonly port: number;
  /** Somebody else made it, so canopy never removes it. */
  external: boolean;
  /** Until its set-up has finished or been skipped. */
  pendingSetup: SavedWorktree['pendingSetup'];
  branch: string | null;
  base: string;
  /** Its files against the merge base, as last seen. */
  summary: { tree: string | null; added: number; removed: number; files: number } = {
    tree: null,
    added: 0,
    removed: 0,
    files: 0,
  };
  /** Keyed by the feature that sets them. Call `host.changed()` after. */
  readonly badges = new Map<string, Badge>();

  constructor(
    readonly project: Project,
    saved: SavedWorktree,
  ) {
    ({ name: this.name, path: this.path, branch: this.branch, base: this.base } = saved);
    ({ program: this.program, createdAt: this.createdAt, port: this.port } = saved);
    this.external = saved.external ?? false;
    this.pendingSetup = saved.pendingSetup;
  }

  get panes(): Pane[] {
    return this.project.panes.filter((pane) => pane.worktree === this);
  }

  /** Looks at its files and HEAD again. A failure shows as a badge, never as "no changes". */
  async refresh(requester?: Requester): Promise<void> {
    const { project } = this;
    const before = JSON.stringify(this.view());
    try {
      const { branch, tree, added, removed, files } = await project.git(
        'summarise',
        {
          path: this.path,
          base: this.base,
          background: true,
        },
        requester,
      );
      this.branch = branch;
      this.summary = { tree, added, removed, files };
      this.badges.delete('error');
    } catch (error) {
      requester?.throwIfCancelled();
      this.summary = { tree: null, added: 0, removed: 0, files: 0 };
      this.badges.set('error', { text: `! ${messageOf(error)}`, tone: 'bad' });
    }
    if (JSON.stringify(this.view()) === before) return;
    project.changed();
    project.host.emit('worktreeChanged', this);
  }

  view(): WorktreeView {
    const { name, path, branch, base, summary } = this;
    const { tree, added, removed } = summary;
    return { name, path, branch, base, tree, added, removed, badges: [...this.badges.values()] };
  }

  saved(): SavedWorktree {
    const { name, path, branch, base, program, createdAt, port, external, pendingSetup } = this;
    return { name, path, branch, base, program, createdAt, port, external, pendingSetup };
  }
}
