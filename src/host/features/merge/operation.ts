import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ASK_FOR_TRUST } from '../../../protocol/project-setup.ts';
import type { CliTerminal } from '../../../protocol/requests/popup.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import type { TerminalCommand } from '../../../worktree/git/runner.ts';
import type { NewCommit } from '../../../worktree/merge/commit.ts';
import type { Replay } from '../../../worktree/merge/replay.ts';
import { forWorktree } from '../../core/panes/pane-variables.ts';
import type { GitInput } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { Requester } from '../../core/socket/requester.ts';
import type { JobInput, JobName, JobResult } from '../../core/worker/jobs.ts';
import { type RunOptions, runTerminalCommand } from '../popup/index.ts';
import { fetchBases } from '../remote/index.ts';
import { notAccepted } from '../setup/index.ts';
import { type HookOrder, runHooks, runMessageHooks } from './hooks.ts';

/** A job's input, less what an operation supplies. It is conditional so that it applies to each member of a union. */
type Unsupplied<Input> = Input extends unknown ? Omit<Input, 'env' | 'root' | 'path' | 'key' | 'scratch'> : never;
type Own<Name extends JobName> = Unsupplied<JobInput<Name>> & { path?: string; scratch?: string };

const MESSAGE_HOOKS = ['prepare-commit-msg', 'commit-msg'];

/** One merge, update, commit, push or rewind. It acts as the client that asked for it: with its identity, its keys and its terminal. */
export class Operation {
  readonly warnings: string[] = [];

  private constructor(
    readonly worktree: Worktree,
    private readonly context: Context,
    /** Every job and command is refused once it has cancelled. */
    private requester: Requester | undefined,
    private readonly terminal: CliTerminal | undefined,
    readonly scratch: string,
    /** Whether the hooks that can refuse are run. */
    readonly verify: boolean,
  ) {}

  static async start<Order extends { worktree: string; verify: boolean; terminal?: CliTerminal | undefined }, Result>(
    order: Order,
    context: Context,
    task: (operation: Operation, order: Order) => Promise<Result>,
  ) {
    const worktree = await context.worktree(order.worktree);
    const scratch = await mkdtemp(join(tmpdir(), 'canopy-merge-'));
    try {
      return await task(
        new Operation(worktree, context, context.requester, order.terminal, scratch, order.verify),
        order,
      );
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  git<Name extends JobName>(job: Name, input: Own<Name>): Promise<JobResult<Name>> {
    const { worktree, context, scratch } = this;
    const whole: unknown = { ...worktree.where, scratch, env: context.client.env, ...input };
    return worktree.project.git(job, whole as GitInput<Name>, this.requester);
  }

  run(
    command: TerminalCommand,
    options: Pick<RunOptions, 'title' | 'failure' | 'reasons' | 'stdoutFile'>,
  ): Promise<void> {
    const { context, requester, terminal, scratch } = this;
    return runTerminalCommand(context, command, { ...options, requester, terminal, scratch });
  }

  /** As `run`. With no terminal nobody is there to interrupt it, so it is stopped if `isStuck` holds after a while. */
  async runUnlessStuck(
    command: TerminalCommand,
    options: Pick<RunOptions, 'title' | 'failure' | 'reasons'>,
    { afterMs, isStuck, why }: { afterMs: number; isStuck(): boolean; why: string },
  ): Promise<void> {
    const { context, terminal, scratch } = this;
    if (terminal || context.client.attached) return this.run(command, options);
    this.requester?.throwIfCancelled();
    const requester = new Requester(context.client, context.host.stopping);
    const unsubscribe = this.requester?.onCancel(() => requester.cancel());
    let wasStuck = false;
    const timer = setTimeout(() => {
      wasStuck = isStuck();
      if (wasStuck) requester.cancel();
    }, afterMs);
    try {
      await runTerminalCommand(context, command, { ...options, requester, terminal, scratch });
    } catch (error) {
      throw wasStuck ? new UserError(`${options.failure} ${why}`) : error;
    } finally {
      clearTimeout(timer);
      unsubscribe?.();
    }
  }

  /** Fetches the base's upstream. If that fails, the action goes on with what was known. */
  async fetchBase(): Promise<void> {
    const { worktree, context, requester } = this;
    const order = { bases: [worktree.base], env: context.client.env, requester, asked: true };
    for (const { upstream, error, skipped } of await fetchBases(worktree.project, order)) {
      if (error) this.warnings.push(`${error} This goes by what was fetched before.`);
      else if (upstream && skipped) this.warnings.push(skipped);
    }
  }

  /** Refuses while an agent is in the middle of a turn in the worktree. */
  requireAtRest(action: string): void {
    const { busyAgent: busy, name } = this.worktree;
    if (!busy) return;
    throw new UserError(
      `${busy.name} is ${busy.state}, and ${action} would change the files of ${name} under it. Wait for its turn to end, or interrupt it.`,
    );
  }

  async commit(commit: NewCommit): Promise<string> {
    const made = await this.git('makeCommit', commit);
    if (typeof made === 'string') return made;
    const stdoutFile = join(this.scratch, 'commit-id');
    const failure = 'The commit could not be signed, so nothing was changed.';
    await this.run(made, { title: 'Signing the commit', failure, stdoutFile });
    return (await readFile(stdoutFile, 'utf8')).trim();
  }

  /** Makes the commits of a rebase, on no branch yet, and returns the last. `onto` names where they go. */
  async replay({ start, copies }: Replay, onto: string): Promise<string> {
    await this.requireHooks(['pre-rebase']);
    if (this.verify) await runHooks(this, 'pre-rebase', { args: [onto] });
    let last = start;
    for (const copy of copies) last = await this.commit({ ...copy, parents: [last] });
    return last;
  }

  /** Refuses unless these hooks may all run. */
  async requireHooks(events: string[]): Promise<void> {
    if (!this.verify) return;
    await this.git('requireTrustedHooks', { events }).catch((error) => {
      // No approval counts there, so asking for one would be no remedy.
      if (!this.worktree.stranger || !messageOf(error).includes(ASK_FOR_TRUST)) throw error;
      throw new UserError(
        `Nothing was done, as the repository's hooks would run. ${notAccepted(this.worktree)} Or add --no-verify.`,
      );
    });
  }

  /** Runs the hooks that come before a commit, with a tree staged. */
  async checkFiles(events: string[], staged: string): Promise<void> {
    await this.requireHooks([...events, ...MESSAGE_HOOKS]);
    if (this.verify) for (const event of events) await runHooks(this, event, { args: [], staged });
  }

  /** The message as the hooks leave it. `source` is what git tells prepare-commit-msg. */
  async checkMessage(message: string, source: 'message' | 'merge', staged: string): Promise<string> {
    if (!this.verify) return message;
    const prepared = await runMessageHooks(this, 'prepare-commit-msg', `${message}\n`, { args: [source], staged });
    const checked = await runMessageHooks(this, 'commit-msg', prepared, { args: [], staged });
    if (checked.trim() === '') throw new UserError('A hook emptied the commit message, so nothing was committed.');
    return checked;
  }

  /** A commit that merges the base into the worktree's branch, on no branch yet. `files` are the worktree's. */
  async mergeCommit(
    { tree, parents }: Pick<NewCommit, 'tree' | 'parents'>,
    files: string,
    source = this.worktree.base,
  ): Promise<string> {
    const { branch, name } = this.worktree;
    await this.checkFiles(['pre-merge-commit'], files);
    const message = await this.checkMessage(`Merge ${source} into ${branch ?? name}`, 'merge', files);
    return this.commit({ tree, parents, message });
  }

  /** As in git, the failure of a hook that comes afterwards undoes nothing. */
  async announce(event: 'post-commit' | 'post-merge', path = this.worktree.path): Promise<void> {
    const args = event === 'post-merge' ? ['0'] : [];
    await this.afterwards(() => runHooks(this, event, { args, path }));
  }

  /** For what follows an action that has happened. It can no longer be cancelled, and its failure is a warning. */
  async afterwards(task: () => Promise<unknown>): Promise<void> {
    const { requester } = this;
    this.requester = undefined;
    await task().catch((error) => this.warnings.push(messageOf(error)));
    this.requester = requester;
  }

  /** The client's variables that have to change for a hook in this checkout to run that checkout's code. */
  async movedVariables(path = this.worktree.path): Promise<Record<string, string>> {
    const { project, program } = this.worktree;
    const { env } = this.context.client;
    const worktree = project.worktrees.find((each) => each.path === path);
    const moved = await forWorktree(worktree, { ...program, passed: [] }, env);
    return Object.fromEntries(Object.entries(moved).filter(([name, value]) => value !== env[name]));
  }

  async hookCommands(event: string, options: HookOrder) {
    return this.git('hookCommands', { event, moved: await this.movedVariables(options.path), ...options });
  }
}
