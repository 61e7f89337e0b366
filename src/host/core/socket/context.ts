import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { CheckedParams, Method, Result } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { expandHome } from '../../../store/paths.ts';
import type { AttachedClient } from '../clients/attached-client.ts';
import type { Host } from '../host.ts';
import type { Pane } from '../panes/pane.ts';
import { paneNamed, worktreeNamed } from '../projects/lookup.ts';
import type { Project } from '../projects/project.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Client } from '../socket/client.ts';
import type { Requester } from '../socket/requester.ts';

export type Handler<M extends Method> = (params: CheckedParams<M>, context: Context) => Result<M> | Promise<Result<M>>;

/** One request: who is asking, and what their names refer to. */
export class Context {
  constructor(
    readonly host: Host,
    readonly client: Client,
    readonly requester: Requester,
  ) {}

  get attached(): AttachedClient {
    if (this.client.attached) return this.client.attached;
    throw new UserError('Only an attached client can ask for that.');
  }

  async project(): Promise<Project> {
    const { client } = this;
    if (client.project) return client.project;
    client.project = await this.host.projects.holding(client.cwd, client.env);
    return client.project;
  }

  /** The project that holds a directory, which may begin with `~` or be relative to `from`. */
  async projectAt(given: string, from = homedir()): Promise<Project> {
    const { host, client } = this;
    const directory = resolve(from, expandHome(given));
    const known = [...host.projects].find(({ root }) => root === directory);
    if (known) known.env = client.env;
    return known ?? host.projects.holding(directory, client.env);
  }

  async pane(target: string): Promise<Pane> {
    return paneNamed(await this.project(), target);
  }

  async worktree(target: string): Promise<Worktree> {
    return worktreeNamed(await this.project(), target);
  }

  /** Reads the config again, so that an edit needs no restart, and tells this client what is wrong with it. */
  async reloadConfig(): Promise<void> {
    this.warn(await this.host.reloadConfig());
  }

  warn(warnings: string[]): void {
    for (const text of warnings) this.client.send('notice', { text, tone: 'warning' });
  }
}
