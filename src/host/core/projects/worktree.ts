import { existsSync } from 'node:fs';
import { NO_STANDING } from '../../../protocol/git-facts.ts';
import type { PullRequestView } from '../../../protocol/pull-requests.ts';
import type { TimelineEvent } from '../../../protocol/timeline.ts';
import type { Badge, WorktreeView } from '../../../protocol/view.ts';
import { messageOf } from '../../../store/errors.ts';
import { firstLine } from '../../../text/words.ts';
import type { Pane } from '../panes/pane.ts';
import type { Program } from '../panes/program.ts';
import type { Requester } from '../socket/requester.ts';
import type { Project } from './project.ts';
import { keyOf, type SavedWorktree } from './saved-project.ts';

/** A linked checkout that canopy made or opened. It outlives its panes; with none, it is parked. */
export class Worktree {
  readonly name: string;
  path: string;
  readonly program: Program;
  readonly createdAt: number;
  readonly featureState = new Map<symbol, unknown>();
  readonly port: number;
  private readonly madeFrom: string | undefined;
  /** Somebody else made it, so canopy never removes it. */
  external: boolean;
  /** It holds the code of another person's fork. Until the user agrees, canopy runs nothing of the project's there. */
  stranger: boolean;
  /** This is set until the worktree's set-up has finished or been skipped. */
  pendingSetup: SavedWorktree['pendingSetup'];
  branch: string | null;
  base: string;
  /** What it is for: the task of its first pane that had one. It may have several lines. */
  task: string | null;
  /** Worktrees that were started together, as attempts at one task, share this id. */
  attemptGroup: string | undefined;
  /** How the worktree's files differed from the merge base at the last scan. */
  summary: { tree: string | null; added: number; removed: number; files: number } = {
    tree: null,
    added: 0,
    removed: 0,
    files: 0,
  };
  /** The pull request of its branch, as the forge last described it. Call `host.changed()` after setting it. */
  pr: PullRequestView | null = null;
  standing = NO_STANDING;
  /** Keyed by the feature that sets them. Call `host.changed()` after. */
  readonly badges = new Map<string, Badge>();

  constructor(
    readonly project: Project,
    saved: SavedWorktree,
  ) {
    ({ name: this.name, path: this.path, branch: this.branch, base: this.base } = saved);
    ({ program: this.program, createdAt: this.createdAt, port: this.port } = saved);
    this.task = saved.task ?? null;
    this.attemptGroup = saved.attemptGroup;
    this.external = saved.external ?? false;
    this.stranger = saved.stranger ?? false;
    this.pendingSetup = saved.pendingSetup;
    this.madeFrom = saved.madeFrom ?? project.standIn;
  }

  /** The user's checkout that its settings and ignored files come from. It is never one that an agent works in. */
  get checkout(): string {
    const { madeFrom, project } = this;
    const isUsers = madeFrom && existsSync(madeFrom) && !project.worktrees.some(({ path }) => path === madeFrom);
    return isUsers ? madeFrom : project.checkout;
  }

  get panes(): Pane[] {
    return this.project.panes.filter((pane) => pane.worktree === this);
  }

  /** The part of a git job's input that says which worktree. */
  get where(): { root: string; path: string; key: string } {
    return { root: this.project.root, path: this.path, key: keyOf(this) };
  }

  /** An agent that is in the middle of a turn here. An agent whose set-up asks a question has not started. */
  get busyAgent(): Pane | undefined {
    return this.panes.find(
      ({ agent, monitor, state }) => agent && monitor && (state === 'working' || state === 'waiting'),
    );
  }

  /** Adds an entry to the timeline. If several panes share the worktree and none is given, the entry names none. */
  report(event: Pick<TimelineEvent, 'kind' | 'text' | 'change'>, pane?: Pane): void {
    const { project, name } = this;
    const panes = this.panes.filter(({ program }) => !program.service);
    const actor = pane ?? (panes.length === 1 ? panes[0] : undefined);
    project.host.emit('timelineEvent', project, { ...event, pane: actor?.name ?? null, worktree: name });
  }

  /** Scans the worktree's files and HEAD again. A failure shows as a badge, never as "no changes". */
  async refresh(requester?: Requester): Promise<void> {
    const { project } = this;
    const before = JSON.stringify(this.view());
    try {
      const { branch, standing, tree, added, removed, files } = await project.git(
        'summarise',
        {
          path: this.path,
          base: this.base,
          background: true,
        },
        requester,
      );
      this.branch = branch;
      this.standing = standing;
      this.summary = { tree, added, removed, files };
      this.badges.delete('error');
    } catch (error) {
      requester?.throwIfCancelled();
      this.summary = { tree: null, added: 0, removed: 0, files: 0 };
      this.standing = NO_STANDING;
      this.badges.set('error', { text: `! ${messageOf(error)}`, tone: 'bad' });
    }
    project.host.emit('worktreeScanned', this);
    if (JSON.stringify(this.view()) === before) return;
    project.changed();
    project.host.emit('worktreeChanged', this);
  }

  view(): WorktreeView {
    const { name, path, branch, base, summary } = this;
    const { tree, added, removed } = summary;
    const purpose = { task: this.task && firstLine(this.task), attemptGroup: this.attemptGroup ?? null };
    return {
      name,
      path,
      branch,
      base,
      ...purpose,
      tree,
      added,
      removed,
      ...this.standing,
      pr: this.pr,
      badges: [...this.badges.values()],
    };
  }

  saved(): SavedWorktree {
    const {
      name,
      path,
      branch,
      base,
      program,
      createdAt,
      port,
      external,
      stranger,
      pendingSetup,
      madeFrom,
      task,
      attemptGroup,
    } = this;
    return {
      name,
      path,
      branch,
      base,
      program,
      createdAt,
      port,
      external,
      stranger,
      pendingSetup,
      madeFrom,
      task,
      attemptGroup,
    };
  }
}
