// The host's way to a project's forge. The calls themselves run in the worker.
import type { Environment } from '../../../panes/environment.ts';
import { Cancelled } from '../../../store/errors.ts';
import type { Tracked } from '../../../worktree/pull-requests/remotes.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Context } from '../../core/socket/context.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { type Forge, ForgeError } from './forge/forge.ts';
import type { Location } from './forge/locate.ts';
import type { Outcome } from './jobs.ts';

const SLOW_MS = 5000;
const CHANGES: (keyof Forge)[] = ['create', 'edit', 'merge'];

/** Locating a forge may start gh and ssh, so the answer is kept for as long as the remotes stay the same. */
const locatedIn = stateFor((_: Project): { key?: string; location?: Location } => ({}));

function valueIn<Value>(outcome: Outcome<Value>): Value {
  if ('value' in outcome) return outcome.value;
  throw new ForgeError(outcome.message, outcome.trouble);
}

export class Connection {
  private constructor(
    readonly project: Project,
    readonly location: Location,
    readonly tracked: Tracked[],
    private readonly env: Environment,
    readonly requester: Requester | undefined,
  ) {}

  static async open(project: Project, env: Environment, requester?: Requester): Promise<Connection> {
    const { root, host } = project;
    if (!project.isRepository)
      throw new ForgeError(`${root} is not in a git repository, so it has no pull requests or issues.`, {
        absent: true,
      });
    const { remotes, tracked } = await project.gitAtOnce('listRemotes', { root, env }, requester);
    const located = locatedIn(project);
    const key = JSON.stringify([remotes, env.GH_HOST, env.GH_CONFIG_DIR]);
    const location =
      (located.key === key && located.location) || valueIn(await host.worker.run('locateForge', { env, remotes }));
    Object.assign(located, { key, location });
    return new Connection(project, location, tracked, env, requester);
  }

  /** For a request, which uses its client's login and can be cancelled. */
  static async for(context: Context, project?: Project): Promise<Connection> {
    return Connection.open(project ?? (await context.project()), context.client.env, context.requester);
  }

  /** For what follows a change that has been made, and so can no longer be cancelled. */
  uncancellable(): Connection {
    return new Connection(this.project, this.location, this.tracked, this.env, undefined);
  }

  /** A cancelled request stops waiting for an answer at once, but not for a change, which may already have been made. */
  async ask<Call extends keyof Forge>(
    call: Call,
    ...args: Parameters<Forge[Call]>
  ): Promise<Awaited<ReturnType<Forge[Call]>>> {
    const { project, env, location, requester } = this;
    requester?.throwIfCancelled();
    const stops = [requester?.waitsFor(() => location.repository.host, SLOW_MS)];
    const outcome = await new Promise<Outcome<unknown>>((resolve, reject) => {
      if (!CHANGES.includes(call)) stops.push(requester?.onCancel(() => reject(new Cancelled())));
      project.host.worker.run('askForge', { env, location, call, args }).then(resolve, reject);
    }).finally(() => {
      for (const stop of stops) stop?.();
    });
    return valueIn(outcome) as Awaited<ReturnType<Forge[Call]>>;
  }
}
