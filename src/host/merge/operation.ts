import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Errand, Step } from '../../protocol/errands.ts';
import { messageOf, Refusal } from '../../store/refusal.ts';
import type { NewCommit } from '../../worktree/merge/commit.ts';
import type { Context } from '../handlers/context.ts';
import type { GitInput } from '../projects/project.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Client } from '../socket/client.ts';
import type { Requester } from '../socket/requester.ts';
import type { JobInput, JobName, JobResult } from '../worker/jobs.ts';
import { type SendOnErrand, withErrands } from './errands.ts';
import { whereIs } from './subject.ts';

type Own<Name extends JobName> = Omit<JobInput<Name>, 'env' | 'root' | 'path' | 'key' | 'scratch'> & { path?: string };

/** One merge, update or push. It acts as the client that asked for it: with its identity, its keys and its terminal. */
export class Operation {
  readonly warnings: string[] = [];

  private constructor(
    readonly worktree: Worktree,
    private readonly client: Client,
    /** Every job and errand is refused once it has cancelled. Unset when the action has happened. */
    public requester: Requester | undefined,
    private readonly send: SendOnErrand,
    private readonly scratch: string,
  ) {}

  static start<Result>(
    worktree: Worktree,
    { client, requester }: Context,
    task: (operation: Operation) => Promise<Result>,
  ) {
    return withErrands(client, async (send) => {
      const scratch = await mkdtemp(join(tmpdir(), 'canopy-merge-'));
      try {
        return await task(new Operation(worktree, client, requester, send, scratch));
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
    }) satisfies Promise<Step<Result>>;
  }

  git<Name extends JobName>(job: Name, input: Own<Name>): Promise<JobResult<Name>> {
    const { worktree, client, scratch } = this;
    const whole: unknown = { ...whereIs(worktree), scratch, env: client.env, ...input };
    return worktree.project.git(job, whole as GitInput<Name>, this.requester);
  }

  /** Returns what it printed. The TUI has covered that up again by the time it shows a failure, so it is repeated. */
  async run(errand: Errand, failure: string): Promise<string> {
    this.requester?.throwIfCancelled();
    const { ok, stdout, stderr } = await this.send(errand);
    if (ok) return stdout.trim();
    const lastLines = this.client.viewer ? `${stdout}${stderr}`.trim().split('\n').slice(-6) : [];
    throw new Refusal([failure, ...lastLines].join('\n').trim());
  }

  async commit(commit: NewCommit): Promise<string> {
    const made = await this.git('makeCommit', commit);
    return typeof made === 'string' ? made : this.run(made, 'The commit could not be signed, so nothing was changed.');
  }

  untrustedHook(hook: string): void {
    this.warnings.push(`The ${hook} hook was not run. "canopy trust" shows it and allows it.`);
  }

  async hook(hook: string, options: { args?: string[]; staged?: string; path?: string }): Promise<void> {
    const errand = await this.git('hookErrand', { hook, args: [], ...options });
    if (errand === 'untrusted') this.untrustedHook(hook);
    else if (errand !== 'absent') await this.run(errand, `The ${hook} hook failed.`);
  }

  /** The message as the commit-msg hook leaves it. */
  async approvedMessage(message: string): Promise<string> {
    const file = join(this.scratch, 'COMMIT_EDITMSG');
    await writeFile(file, `${message}\n`);
    await this.hook('commit-msg', { args: [file] });
    return readFile(file, 'utf8');
  }

  /** As in git, its failure undoes nothing. */
  async postMerge(path: string): Promise<void> {
    this.requester = undefined;
    await this.hook('post-merge', { args: ['0'], path }).catch((error) => this.warnings.push(messageOf(error)));
  }
}
