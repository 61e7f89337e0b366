import { MAIN_CHECKOUT } from '../../protocol/diff.ts';
import type { Context } from '../handlers/context.ts';
import { findPane, worktreeNamed } from '../projects/lookup.ts';
import type { Project } from '../projects/project.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { JobInput, JobName, JobResult } from '../worker/jobs.ts';

type Input<Name extends JobName> = Omit<JobInput<Name>, 'env' | 'path'>;

/** Files that can be reviewed: a worktree, or the project's own directory. */
export class Checkout {
  readonly name: string;
  readonly path: string;
  readonly base: string;

  constructor(
    readonly project: Project,
    readonly worktree: Worktree | undefined,
  ) {
    this.name = worktree?.name ?? MAIN_CHECKOUT;
    this.path = worktree?.path ?? project.root;
    this.base = worktree?.base ?? 'HEAD';
  }

  /** Waits its turn in the project's queue. */
  git<Name extends JobName>(job: Name, input: Input<Name>): Promise<JobResult<Name>> {
    return this.project.git(job, { ...input, path: this.path } as JobInput<Name>);
  }

  /** For what a reader waits on: other worktrees' scans do not hold it up. The worker scans each one in turn. */
  read<Name extends JobName>(job: Name, input: Input<Name>): Promise<JobResult<Name>> {
    const { host, env, trusted } = this.project;
    return host.worker.run(job, { ...input, path: this.path, env, trusted } as JobInput<Name>);
  }
}

export const checkoutOf = (worktree: Worktree): Checkout => new Checkout(worktree.project, worktree);

/** The interface names worktrees, which a pane elsewhere may share a name with; a command names panes first. */
export async function checkoutNamed(context: Context, target: string): Promise<Checkout> {
  const project = await context.project();
  if (target === MAIN_CHECKOUT) return new Checkout(project, undefined);
  const worktree = context.client.viewer && project.worktrees.find(({ name }) => name === target);
  if (worktree) return checkoutOf(worktree);
  const pane = findPane(project, target);
  return pane ? new Checkout(pane.project, pane.worktree) : checkoutOf(worktreeNamed(project, target));
}
