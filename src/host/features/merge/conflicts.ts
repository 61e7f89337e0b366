import type { Conflict } from '../../../protocol/merging.ts';
import type { Badge } from '../../../protocol/view.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { someOf } from '../../../text/words.ts';
import type { ForecastRound } from '../../../worktree/conflicts/forecast.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { queuePrompt } from '../prompts/index.ts';

const SETTLE_MS = 100;

/** A forecast only reads, so it waits in no queue. With `seen`, it relies on the last scan of each worktree. */
export async function forecast(project: Project, seen = false): Promise<ForecastRound> {
  const worktrees = project.worktrees
    .filter(({ summary }) => !seen || summary.tree !== null)
    .map(({ name, path, base, attemptGroup, summary }) => ({
      name,
      path,
      base,
      attemptGroup,
      tree: seen ? summary.tree : null,
    }));
  if (worktrees.length === 0) return { conflicts: [], unknown: [], overdue: [] };
  return project.gitAtOnce('forecast', { root: project.root, worktrees, background: seen });
}

function badgeFor(name: string, conflicts: Conflict[]): Badge | undefined {
  const own = conflicts.filter(({ a, b, withBase }) => a === name || (b === name && !withBase));
  if (own.length === 0) return undefined;
  const text = own.length === 1 ? 'conflict' : `${own.length} conflicts`;
  return { text, tone: own.some(({ withBase }) => withBase) ? 'bad' : 'warning' };
}

/** Keeps one project's badges current, one forecast at a time. */
class Forecaster {
  private state: 'resting' | 'due' | 'running' | 'overtaken' = 'resting';
  private lastFailure = '';

  constructor(private readonly project: Project) {}

  touch(): void {
    if (this.state === 'running') this.state = 'overtaken';
    if (this.state !== 'resting') return;
    this.state = 'due';
    setTimeout(async () => {
      this.state = 'running';
      await this.run();
      this.rest();
    }, SETTLE_MS);
  }

  private rest(): void {
    const overtaken = this.state === 'overtaken';
    this.state = 'resting';
    if (overtaken) this.touch();
  }

  private async run(): Promise<void> {
    const { project } = this;
    try {
      const { conflicts, overdue } = await forecast(project, true);
      for (const { name, badges } of project.worktrees) {
        const badge = badgeFor(name, conflicts);
        if (badge) badges.set('conflicts', badge);
        else if (!overdue.includes(name)) badges.delete('conflicts');
      }
      // The next forecast waits for the same git, and starts no other.
      if (overdue.length > 0) this.touch();
      project.host.changed();
    } catch (error) {
      if (this.lastFailure !== messageOf(error)) project.host.warn(messageOf(error));
      this.lastFailure = messageOf(error);
    }
  }
}

const forecasterOf = stateFor((project: Project) => new Forecaster(project));

export function followConflicts(host: Host): void {
  const touch = (project: Project) => {
    if ([...host.attachedClients].some((attached) => attached.project === project)) forecasterOf(project).touch();
  };
  for (const event of ['worktreeChanged', 'worktreeRemoved'] as const) host.on(event, ({ project }) => touch(project));
  host.on('arrived', ({ project }) => touch(project));
  host.scanner.on('baseMoved', touch);
}

export async function delegateConflicts(
  worktree: Worktree,
  { base, files, rebase }: { base: string; files: string[]; rebase: boolean },
): Promise<{ pane: string }> {
  const pane = worktree.panes.find(({ agent, state }) => agent && state !== 'exited');
  const { project, path } = worktree;
  if (rebase) await project.git('expectRebase', { path });
  const [source = base, upstream] = await project.git('branchesToReconcile', { path, base });
  if (!pane) {
    throw new UserError(
      `No agent runs in ${worktree.name}. Start one there, or run "git ${rebase ? 'rebase' : 'merge'} ${source}" there yourself.`,
    );
  }
  const [begin, finish] = rebase
    ? [`rebase this branch onto ${source}`, 'finish the rebase. Do not push']
    : [`merge ${source} into this branch`, 'commit the merge'];
  const otherwise = upstream ? ` If ${source} gives no conflict, it is with ${upstream}: use that instead.` : '';
  await queuePrompt(
    pane,
    `Your work conflicts with ${source} in ${someOf(files, 30)}. Commit what you have, ${begin}, resolve the conflicts so that the intent of both sides is kept, and ${finish}.${otherwise}`,
  );
  return { pane: pane.name };
}
