import { MAIN_CHECKOUT } from '../../../protocol/diff.ts';
import { findPane, worktreeNamed } from '../../core/projects/lookup.ts';
import type { GitInput, Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import type { Requester } from '../../core/socket/requester.ts';
import type { JobInput, JobName, JobResult } from '../../core/worker/jobs.ts';

type Input<Name extends JobName> = Omit<JobInput<Name>, 'env' | 'path'>;

/** Files that can be reviewed: a worktree, or the project's own directory. */
export class Checkout {
  readonly name: string;
  readonly path: string;
  readonly base: string;

  constructor(
    readonly project: Project,
    readonly worktree: Worktree | undefined,
    /** Set if the checkout was named in a request, whose jobs can then be cancelled. */
    private readonly requester?: Requester,
  ) {
    this.name = worktree?.name ?? MAIN_CHECKOUT;
    this.path = worktree?.path ?? project.visited ?? project.checkout;
    this.base = worktree?.base ?? 'HEAD';
  }

  /** Waits its turn in this checkout's queue. */
  git<Name extends JobName>(job: Name, input: Input<Name>): Promise<JobResult<Name>> {
    return this.project.git(job, { ...input, path: this.path } as GitInput<Name>, this.requester);
  }

  /** For what a reader waits on: queued jobs do not hold it up. The worker scans each checkout in turn. */
  read<Name extends JobName>(job: Name, input: Input<Name>): Promise<JobResult<Name>> {
    return this.project.gitAtOnce(job, { ...input, path: this.path } as GitInput<Name>, this.requester);
  }
}

export const checkoutOf = (worktree: Worktree): Checkout => new Checkout(worktree.project, worktree);

/** The interface names worktrees, which a pane elsewhere may share a name with; a command names panes first. */
export async function checkoutNamed(context: Context, target: string): Promise<Checkout> {
  const project = await context.project();
  const { requester } = context;
  if (target === MAIN_CHECKOUT) return new Checkout(project, undefined, requester);
  const worktree = context.client.attached && project.worktrees.find(({ name }) => name === target);
  if (worktree) return new Checkout(project, worktree, requester);
  const pane = findPane(project, target);
  if (pane) return new Checkout(pane.project, pane.worktree, requester);
  return new Checkout(project, worktreeNamed(project, target), requester);
}
