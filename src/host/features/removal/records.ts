// The list of a project's removed worktrees. A record is saved before its worktree is touched, and dropped only after
// it is back, so a kill at any point leaves either a whole worktree or a whole record.
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { RESTORABLE_DAYS, type RemovedInfo } from '../../../protocol/merging.ts';
import { Refusal } from '../../../store/refusal.ts';
import { StoredFile } from '../../../store/stored-file.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { closePane } from '../../core/panes/close.ts';
import type { Project } from '../../core/projects/project.ts';
import { projectFormat } from '../../core/projects/saved-project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { QueueEntry } from '../../core/worker/queues.ts';
import { keyOf } from '../merge/index.ts';

const KEPT_MS = RESTORABLE_DAYS * 24 * 3600 * 1000;
const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);

const recordSchema = z.object({
  at: z.number(),
  worktree: projectFormat.schema.shape.worktrees.element,
  remains: z.object({
    common: z.string().startsWith('/'),
    // It is deleted when the record expires, so no damaged file may point it anywhere else.
    aside: z.string().regex(/^\/.*\.removed\/[^/]+-\d+$/s),
    gitName: z.string().min(1),
    head: objectId.nullable(),
    branch: z.string().nullable(),
    tree: objectId,
  }),
});
const format = { version: 1, schema: z.object({ removed: z.array(recordSchema) }) };

export type RemovalRecord = z.infer<typeof recordSchema>;

export const describeRemoved = ({ at, worktree, remains }: RemovalRecord): RemovedInfo => ({
  id: keyOf(worktree),
  name: worktree.name,
  branch: remains.branch,
  at: new Date(at).toISOString(),
  until: new Date(at + KEPT_MS).toISOString(),
});

export const exists = (path: string): Promise<boolean> =>
  access(path).then(
    () => true,
    () => false,
  );

export async function unlist(worktree: Worktree): Promise<void> {
  const { project } = worktree;
  const index = project.worktrees.indexOf(worktree);
  if (index < 0) return;
  for (const pane of worktree.panes) closePane(pane).catch(log);
  project.worktrees.splice(index, 1);
  project.host.emit('worktreeRemoved', worktree);
  project.host.changed();
  await project.save();
}

export class Removals {
  /** Oldest first. */
  records: RemovalRecord[] = [];
  private readonly file: StoredFile<{ removed: RemovalRecord[] }>;
  private readonly loaded: Promise<void>;
  /** The names that are being removed or restored. */
  private readonly changing = new Set<string>();

  constructor(private readonly project: Project) {
    this.file = new StoredFile(join(project.stateFolder, 'removed.json'), format, (text) => project.host.warn(text));
    this.loaded = this.file.load().then((saved) => {
      this.records = saved?.removed ?? [];
    });
  }

  /** Runs a removal or a restoring. Those of one name take turns, each after what was cut short has been recovered. */
  async change<Result>(name: string, entry: QueueEntry, task: () => Promise<Result>): Promise<Result> {
    await this.loaded;
    return this.queued(name, entry, async () => {
      await this.recoverNamed(name).catch(log);
      this.changing.add(name);
      try {
        return await task();
      } finally {
        this.changing.delete(name);
      }
    });
  }

  /** Finishes or takes back whatever was cut short. It does not wait for what is under way. */
  recover(): Promise<void> {
    return this.tend(
      (record) => this.listed(record) !== undefined,
      (record) => this.recoverNamed(record.worktree.name),
    );
  }

  async expire(): Promise<void> {
    const { project } = this;
    await this.recover();
    await this.tend(
      (record) => record.at + KEPT_MS < Date.now() && !this.listed(record),
      async (record) => {
        const { worktree, remains } = record;
        await project.gitAtOnce('forgetRemoved', { root: project.root, key: keyOf(worktree), remains });
        await this.drop(record);
      },
    );
  }

  async add(record: RemovalRecord): Promise<void> {
    this.records = [...this.records, record];
    if (await this.file.save({ removed: this.records })) return;
    await this.drop(record);
    throw new Refusal(`${this.file.path} cannot be written, so the worktree could not be restored later. It stays.`);
  }

  async drop(record: RemovalRecord): Promise<void> {
    this.records = this.records.filter((each) => each !== record);
    await this.file.save({ removed: this.records });
  }

  private queued<Result>(name: string, entry: QueueEntry, task: () => Promise<Result>): Promise<Result> {
    return this.project.host.worker.queues.run(`removals ${this.project.root}\0${name}`, entry, task);
  }

  /** Runs `task` on each record that needs it, and that no removal or restoring is working on. */
  private async tend(needs: (record: RemovalRecord) => boolean, task: (record: RemovalRecord) => Promise<void>) {
    await this.loaded;
    for (const record of this.records) {
      const { name } = record.worktree;
      if (!needs(record) || this.changing.has(name)) continue;
      await this.queued(name, { doing: `the clean-up after ${name}` }, async () => {
        if (this.records.includes(record) && needs(record)) await task(record);
      }).catch(log);
    }
  }

  private listed(record: RemovalRecord): Worktree | undefined {
    return this.project.worktrees.find((worktree) => keyOf(worktree) === keyOf(record.worktree));
  }

  private async recoverNamed(name: string): Promise<void> {
    for (const record of this.records) {
      const worktree = record.worktree.name === name && this.listed(record);
      if (!worktree) continue;
      if (await exists(record.remains.aside)) {
        await this.project.git('parkWorktree', { ...record.remains, path: worktree.path });
        await unlist(worktree);
      } else await this.drop(record);
    }
  }
}

const byProject = new WeakMap<Project, Removals>();

export function removalsOf(project: Project): Removals {
  const removals = byProject.get(project) ?? new Removals(project);
  byProject.set(project, removals);
  return removals;
}

export function followRemovals(host: Host): void {
  host.on('projectOpened', (project) => void removalsOf(project).recover());
  host.on('arrived', ({ project }) => void removalsOf(project).expire());
}
