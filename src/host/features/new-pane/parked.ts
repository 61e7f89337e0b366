// Remembers the conversation of the last agent that was closed in each worktree, so that reopening it goes on there.
import { z } from 'zod';
import type { StoredFile } from '../../../store/stored-file.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { onNewSecrets } from '../../core/new-secrets.ts';
import type { Project } from '../../core/projects/project.ts';
import { panesFormat, savedPane } from '../../core/projects/saved-panes.ts';
import { keyOf } from '../../core/projects/saved-project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { maskedTask } from '../tasks/index.ts';

/** A record outlasts its worktree, which may be restored. Beyond this many, the oldest go. */
const MAX_KEPT = 200;

const paneFields = { name: true, program: true, cwd: true, conversation: true, task: true } as const;
const parkedSchema = panesFormat.schema.shape.panes.element.pick(paneFields).extend({ worktreeKey: z.string() });
const parkedFormat = { version: 1, schema: z.object({ agents: z.array(parkedSchema) }) };

export type ParkedAgent = z.infer<typeof parkedSchema>;

class ParkedAgents {
  private agents: ParkedAgent[] = [];
  private readonly file: StoredFile<{ agents: ParkedAgent[] }>;

  constructor(project: Project) {
    this.file = project.storedFile('parked.json', parkedFormat);
  }

  async load(): Promise<void> {
    this.agents = (await this.file.load())?.agents ?? [];
  }

  of(worktree: Worktree): ParkedAgent | undefined {
    return this.agents.find(({ worktreeKey }) => worktreeKey === keyOf(worktree));
  }

  set(worktree: Worktree, agent: ParkedAgent | undefined): Promise<unknown> {
    const old = this.of(worktree);
    this.agents = [...this.agents.filter((each) => each !== old), ...(agent ? [agent] : [])].slice(-MAX_KEPT);
    return this.file.save({ agents: this.agents });
  }

  async maskTasks(): Promise<void> {
    const leaky = this.agents.filter(({ task }) => task && maskedTask(task) !== task);
    for (const agent of leaky) agent.task = maskedTask(agent.task);
    if (leaky.length > 0) await this.file.save({ agents: this.agents });
  }
}

const parkedIn = stateFor((project: Project) => new ParkedAgents(project));

/** Returns the agent that reopening a worktree would resume. A worktree with a pane other than its servers is not parked. */
export const parkedAgent = (worktree: Worktree): ParkedAgent | undefined =>
  worktree.panes.every(({ program }) => program.service) ? parkedIn(worktree.project).of(worktree) : undefined;

/** The record is taken before `open` runs, so that two requests cannot both resume one conversation. */
export async function takingParked<Result>(worktree: Worktree, open: () => Promise<Result>): Promise<Result> {
  const parked = parkedIn(worktree.project);
  const agent = parked.of(worktree);
  void parked.set(worktree, undefined);
  try {
    return await open();
  } catch (error) {
    await parked.set(worktree, agent);
    throw error;
  }
}

export function rememberParked(host: Host): void {
  host.hook('projectRestoring', (project) => parkedIn(project).load());
  onNewSecrets(host, () => Promise.all([...host.projects].map((project) => parkedIn(project).maskTasks())));
  host.on('paneClosed', (pane) => {
    const { worktree, conversation, canWake, project } = pane;
    if (!worktree || !conversation || !canWake) return;
    void parkedIn(project).set(worktree, parkedSchema.parse({ ...savedPane(pane), worktreeKey: keyOf(worktree) }));
  });
}
