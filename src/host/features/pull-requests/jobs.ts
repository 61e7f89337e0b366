// The worker's jobs for pull requests. gh runs here, because a child of the host would inherit every pane's terminal.
import type { Environment } from '../../../panes/environment.ts';
import type { Remote } from '../../../worktree/pull-requests/remotes.ts';
import { type Forge, ForgeError, type Trouble } from './forge/forge.ts';
import { github } from './forge/github.ts';
import { type Location, locate } from './forge/locate.ts';

export { adoptFetched, holdsCommit } from '../../../worktree/pull-requests/branch.ts';
export { describeBranch } from '../../../worktree/pull-requests/proposal.ts';
export { listRemotes } from '../../../worktree/pull-requests/remotes.ts';
export { placeThreads } from '../../../worktree/pull-requests/threads.ts';

/** Only an error's message crosses from the worker to the host, so a forge's trouble travels as a result. */
export type Outcome<Value> = { value: Value } | { message: string; trouble: Trouble };

const outcomeOf = <Value>(work: Promise<Value>): Promise<Outcome<Value>> =>
  work.then(
    (value) => ({ value }),
    (error) =>
      error instanceof ForgeError ? { message: error.message, trouble: error.trouble } : Promise.reject(error),
  );

export const locateForge = ({ env, remotes }: { env: Environment; remotes: Remote[] }) =>
  outcomeOf(locate(env, remotes));

export function askForge(job: { env: Environment; location: Location; call: keyof Forge; args: unknown[] }) {
  const call = github(job.env, job.location)[job.call] as (...args: unknown[]) => Promise<unknown>;
  return outcomeOf(call(...job.args));
}
