// The list of a project's removed worktrees. A record is saved before its worktree is touched, and dropped only after
// it is back, so a kill at any point leaves either a whole worktree or a whole record.

import { realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { RESTORABLE_DAYS, type RemovedInfo } from '../../../protocol/merging.ts';
import { UserError } from '../../../store/errors.ts';
import { exists } from '../../../store/paths.ts';
import type { StoredFile } from '../../../store/stored-file.ts';
import { gitDirectories } from '../../../worktree/git/directories.ts';
import { asideFor } from '../../../worktree/removal/park.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { onNewSecrets } from '../../core/new-secrets.ts';
import { closePane } from '../../core/panes/close.ts';
import { fromRecord, searchIn } from '../../core/projects/find-worktrees.ts';
import type { Project } from '../../core/projects/project.ts';
import { keyOf, projectFormat } from '../../core/projects/saved-project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { worktreesFolder } from '../../core/projects/worktrees-folder.ts';
import type { QueueEntry } from '../../core/worker/queues.ts';
import { maskedTask } from '../tasks/index.ts';
import { RecordMirror } from './mirror.ts';

const DAY_MS = 24 * 3600 * 1000;
const KEPT_MS = RESTORABLE_DAYS * DAY_MS;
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

/** The record with the paths that it has now, since the repository or its worktrees' folder may have moved. */
export async function whereNow(project: Project, record: RemovalRecord): Promise<RemovalRecord> {
  const { worktree, remains } = record;
  const common = await realpath(gitDirectories(project.root).common);
  const folder = await realpath(worktreesFolder(project)).catch(() => worktreesFolder(project));
  const path = join(folder, basename(worktree.path));
  const aside = asideFor(path, keyOf(worktree));
  const stays = (await exists(remains.aside)) || (common === remains.common && !(await exists(aside)));
  if (stays) return { ...record, remains: { ...remains, common } };
  return { ...record, worktree: { ...worktree, path }, remains: { ...remains, common, aside } };
}

export class Removals {
  /** Oldest first. */
  records: RemovalRecord[] = [];
  private readonly file: StoredFile<{ removed: RemovalRecord[] }>;
  readonly loaded: Promise<void>;
  /** The names that are being removed or restored. */
  private readonly changing = new Set<string>();
  private readonly mirror: RecordMirror;
  private review: { root: string; at: number; done: Promise<void> } | undefined;

  constructor(private readonly project: Project) {
    this.file = project.storedFile('removed.json', format);
    this.loaded = this.file.load().then((saved) => {
      this.records = saved?.removed ?? [];
    });
    this.mirror = new RecordMirror(project, () => this.records);
  }

  /** Brings the store's records up to date. */
  async record(): Promise<void> {
    await this.loaded;
    await this.mirror.update();
  }

  /** Takes over the removed worktrees that only the store knows, and lets forgotten work expire. Once a day is enough. */
  reviewStore(): Promise<void> {
    const { root } = this.project;
    if (this.review?.root !== root || this.review.at + DAY_MS <= Date.now()) {
      const done = this.compareWithStore().catch((error) => {
        this.review = undefined;
        log(`Could not look through the store of ${root}: ${error}`);
      });
      this.review = { root, at: Date.now(), done };
    }
    return this.review.done;
  }

  private async compareWithStore(): Promise<void> {
    const { project } = this;
    if (!project.isRepository) return;
    await this.record();
    const listed = project.worktrees.map((each) => ({
      key: keyOf(each),
      name: each.name,
      path: each.path,
      external: each.external,
    }));
    const removed = this.records.map(({ worktree }) => ({ key: keyOf(worktree), name: worktree.name }));
    const { found, restored } = await project.gitAtOnce('reviewRecords', { ...searchIn(project), listed, removed });
    const known = [...project.worktrees, ...this.records.map(({ worktree }) => worktree)].map(keyOf);
    const added = found.flatMap((record) => {
      const { key, path, common, branch, removal } = record;
      if (!removal || known.includes(key)) return [];
      const { at, ...objects } = removal;
      const remains = { ...objects, common, branch, aside: asideFor(path, key) };
      return { at, worktree: fromRecord(project, { ...record, external: false }), remains };
    });
    if (added.length + restored.length === 0) return;
    const kept = this.records.filter((each) => this.listed(each) || !restored.includes(keyOf(each.worktree)));
    this.records = [...kept, ...added].sort((a, b) => a.at - b.at);
    await this.save();
  }

  private async save(): Promise<boolean> {
    const [saved] = await Promise.all([this.file.save({ removed: this.records }), this.record()]);
    return saved;
  }

  /** Runs a removal or a restoring. Those of one name take turns, each after what was cut short has been recovered. */
  async change<Result>(name: string, entry: QueueEntry, task: () => Promise<Result>): Promise<Result> {
    await this.loaded;
    return this.queued(name, entry, async () => {
      await this.recoverNamed(name).catch(log);
      this.changing.add(name);
      return task().finally(() => this.changing.delete(name));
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
    await this.reviewStore();
    await this.tend(
      (record) => record.at + KEPT_MS < Date.now() && !this.listed(record),
      async (record) => {
        const { worktree, remains } = await whereNow(project, record);
        await project.gitAtOnce('forgetRemoved', { root: project.root, key: keyOf(worktree), remains });
        await this.drop(record);
      },
    );
  }

  async add(record: RemovalRecord): Promise<void> {
    this.records = [...this.records, record];
    if (await this.save()) return;
    await this.drop(record);
    throw new UserError(`${this.file.path} cannot be written, so the worktree could not be restored later. It stays.`);
  }

  async drop(record: RemovalRecord): Promise<void> {
    this.records = this.records.filter((each) => each !== record);
    await this.save();
  }

  async maskTasks(): Promise<void> {
    await this.loaded;
    const leaky = this.records.map(({ worktree }) => worktree).filter(({ task }) => task && maskedTask(task) !== task);
    for (const worktree of leaky) worktree.task = maskedTask(worktree.task);
    if (leaky.length > 0) await this.save();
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
      const { remains } = await whereNow(this.project, record);
      if (await exists(remains.aside)) {
        await this.project.git('parkWorktree', { ...remains, path: worktree.path });
        await unlist(worktree);
      } else await this.drop(record);
    }
  }
}

export const removalsOf = stateFor((project: Project) => new Removals(project));

export function followRemovals(host: Host): void {
  const expire = async (project: Project) => {
    if (await exists(project.root)) await removalsOf(project).expire();
  };
  host.on('projectOpened', (project) => void expire(project));
  host.on('arrived', ({ project }) => void expire(project));
  setInterval(() => Promise.all([...host.projects].map(expire)), DAY_MS).unref();
  host.on('projectSaved', (project) => void removalsOf(project).record());
  host.hook('collectingKeys', async (project, keys) => {
    await removalsOf(project).loaded;
    keys.push(...removalsOf(project).records.map(({ worktree }) => keyOf(worktree)));
  });
  onNewSecrets(host, () => Promise.all([...host.projects].map((project) => removalsOf(project).maskTasks())));
  host.hook('stopping', () => Promise.all([...host.projects].map((project) => removalsOf(project).record())));
}
