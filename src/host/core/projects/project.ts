import { basename, dirname, join } from 'node:path';
import type { ClientLayout } from '../../../layout/client-layout.ts';
import { inside, type Size } from '../../../layout/rect.ts';
import { paneSurface } from '../../../layout/tree.ts';
import { type Placement, Workspace } from '../../../layout/workspace.ts';
import type { Environment } from '../../../panes/environment.ts';
import { type Format, StoredFile, upgrade } from '../../../store/stored-file.ts';
import { CarriedState } from '../handover/carried-state.ts';
import type { Host } from '../host.ts';
import { endProcesses } from '../panes/close.ts';
import { Pane, type PaneSpec } from '../panes/pane.ts';
import type { Requester } from '../socket/requester.ts';
import type { JobInput, JobName, JobResult } from '../worker/jobs.ts';
import { catchUpWithSandbox, isSandboxed } from './sandbox.ts';
import { layoutFormat, restoreLayout, type SavedLayout, savedLayout } from './saved-layout.ts';
import { paneNumber, panesFormat, type SavedPanes, savedPane } from './saved-panes.ts';
import type { SavedProject } from './saved-project.ts';
import { projectFormat } from './saved-project.ts';
import { Worktree } from './worktree.ts';

/** A program is never given a smaller terminal than this, however small the window is. */
const SMALLEST_PTY: Size = { cols: 8, rows: 2 };
const SAVE_WITHIN_MS = 1000;
const SLOW_JOB_MS = 5000;

/** A git job's input. The environment is the project's, unless another is given. */
export type GitInput<Name extends JobName> = Omit<JobInput<Name>, 'env'> & { env?: Environment };

type Records = Record<'project' | 'panes' | 'layout', object>;

/** What the host carries of a project: its files' content, which may be ahead of the disk, and its environment. */
export type CarriedProject = Records & { env: Environment };

/** A project is saved in three files, so that damage to one does not lose what the others hold. */
export async function loadProjectFiles(folder: string, warn: (text: string) => void, carried?: CarriedProject) {
  const files = {
    project: new StoredFile(join(folder, 'project.json'), projectFormat, warn),
    panes: new StoredFile(join(folder, 'panes.json'), panesFormat, warn),
    layout: new StoredFile(join(folder, 'layout.json'), layoutFormat, warn),
  };
  const [project, panes, layout] = await Promise.all([files.project.load(), files.panes.load(), files.layout.load()]);
  if (!carried) return { files, project, panes, layout };
  return {
    files,
    project: upgrade(carried.project, projectFormat),
    panes: upgrade(carried.panes, panesFormat),
    layout: upgrade(carried.layout, layoutFormat),
  };
}

export type LoadedProject = Awaited<ReturnType<typeof loadProjectFiles>>;

/** A repository, or a plain directory, with its panes, worktrees and tabs. */
export class Project {
  root: string;
  /** The worktree that stands in for the main checkout of a bare repository. */
  standIn: string | undefined;
  /** The worktrees of a bare repository that canopy does not list. */
  ownCheckouts: string[] = [];
  /** The one of those in which a command last ran. No worktree's settings depend on it. */
  visited: string | undefined;
  /** The path, links and all, by which the user last reached their checkout. */
  typedPath: string | undefined;
  /** Tells the project from a copy of it, once it has moved. */
  identity: string | undefined;
  /** The folder that holds the project's saved files. */
  readonly stateFolder: string;
  isRepository: boolean;
  readonly panes: Pane[] = [];
  readonly worktrees: Worktree[];
  readonly featureState = new Map<symbol, unknown>();
  readonly carried: CarriedState;
  readonly workspace = new Workspace();
  /** The environment of the last client to use the project. Git runs with it. */
  env: Environment = {};
  /** The ids of the repository's own filters and hooks that the user has approved. */
  trusted: string[] = [];
  private lastPaneNumber = 0;
  /** False until the project is restored, and while its processes are being ended, when a save would lose things. */
  private saving = false;
  private saveTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly host: Host,
    private readonly files: LoadedProject['files'],
    saved: SavedProject,
  ) {
    this.root = saved.root;
    this.standIn = saved.standIn;
    this.typedPath = saved.typedPath;
    this.identity = saved.identity;
    this.stateFolder = dirname(files.project.path);
    this.carried = new CarriedState(host.carrier, `features of ${this.carryKey}`);
    this.isRepository = saved.isRepository;
    this.worktrees = saved.worktrees.map((worktree) => new Worktree(this, worktree));
  }

  /** The user's own checkout, from which settings and ignored files come. */
  get checkout(): string {
    return this.standIn ?? this.root;
  }

  /** The folder that the user knows the project by. */
  get folder(): string {
    return basename(this.root) === '.bare' ? dirname(this.root) : this.root;
  }

  get name(): string {
    return basename(this.folder) || this.folder;
  }

  /** Brings back panes, with no processes, and the tabs that they were in. */
  restore(saved: SavedPanes | undefined, layout: SavedLayout | undefined): void {
    const { panes = [], lastNumber = 0 } = saved ?? {};
    this.lastPaneNumber = lastNumber;
    for (const { id, program, worktree } of panes) this.setRole(id, program, worktree);
    restoreLayout(
      this.workspace,
      layout,
      panes.map(({ id }) => paneSurface(id)),
    );
    const sizes = this.sizesFrom(this.workspace.latest);
    for (const record of panes) {
      const worktree = this.worktrees.find(({ name }) => name === record.worktree);
      const pane = new Pane(this, { ...record, worktree }, sizes.get(paneSurface(record.id)) ?? SMALLEST_PTY);
      pane.restore(record);
      this.panes.push(pane);
    }
    this.saving = true;
    this.host.carrier.follow(this.carryKey, () => this.handOver());
  }

  /**
   * Runs a git job in the queue of the checkout at `input.path`. A job with no path goes into the repository's own
   * queue, so it must be brief. With a requester, the job says what it waits for and can be cancelled.
   */
  git<Name extends JobName>(job: Name, input: GitInput<Name>, requester?: Requester): Promise<JobResult<Name>> {
    const { path } = input as { path?: string };
    const queue = path === undefined ? `repository ${this.root}` : `checkout ${path}`;
    const entry = { doing: this.describeGitIn(path), requester };
    return this.host.worker.queues.run(queue, entry, () => this.gitAtOnce(job, input, requester));
  }

  /** Runs a git job without queueing it. The job must only read, or work where no other job does. */
  async gitAtOnce<Name extends JobName>(
    job: Name,
    input: GitInput<Name>,
    requester?: Requester,
  ): Promise<JobResult<Name>> {
    requester?.throwIfCancelled();
    const { path } = input as { path?: string };
    const stopTelling = requester?.waitsFor(() => this.describeGitIn(path), SLOW_JOB_MS);
    const worktree = this.worktrees.find((each) => each.path === path);
    const { checkout } = worktree ?? this;
    // An approved hook or filter may call a script in the checkout.
    const trusted = worktree?.stranger ? [] : this.trusted;
    const { typedPath } = this;
    const whole = { trusted, env: this.env, checkout, typedPath, ...input } as JobInput<Name>;
    if (!worktree || !isSandboxed(worktree)) return this.host.worker.run(job, whole, requester).finally(stopTelling);
    // The job sees the sandbox's latest commit, and the sandbox sees what the job did before anybody is told of it.
    try {
      await catchUpWithSandbox(worktree);
      requester?.throwIfCancelled();
      return await this.host.worker.run(job, whole, requester);
    } finally {
      await catchUpWithSandbox(worktree);
      stopTelling?.();
    }
  }

  private describeGitIn(path = this.root): string {
    return `git in ${this.worktrees.find((worktree) => worktree.path === path)?.name ?? path}`;
  }

  /** A file of this project's in the state folder. Trouble with it becomes a warning. */
  storedFile<Value extends object>(name: string, format: Format<Value>): StoredFile<Value> {
    return new StoredFile(join(this.stateFolder, name), format, (text) => this.host.warn(text));
  }

  paneAt(surface: string | undefined): Pane | undefined {
    return this.panes.find((pane) => pane.surface === surface);
  }

  addPane(spec: Omit<PaneSpec, 'id'>, placement: Placement, layout: ClientLayout): Pane {
    const id = this.host.projects.newPaneId();
    this.lastPaneNumber = paneNumber(id);
    this.setRole(id, spec.program, spec.worktree?.name);
    this.workspace.add(paneSurface(id), placement, layout);
    const pane = new Pane(this, { ...spec, id }, this.sizesFrom(layout).get(paneSurface(id)) ?? SMALLEST_PTY);
    pane.takeSizeFrom(layout);
    this.panes.push(pane);
    this.host.emit('paneAdded', pane);
    this.changed();
    return pane;
  }

  removePane(pane: Pane): void {
    const index = this.panes.indexOf(pane);
    if (index < 0) return;
    this.panes.splice(index, 1);
    this.workspace.remove(pane.surface);
    this.workspace.roles.delete(pane.surface);
    pane.markClosed();
    this.host.emit('paneClosed', pane);
    this.changed();
  }

  /** Sizes each pane by the layout of the client that last used it. The host calls this after every change. */
  fitPanes(): void {
    // This is the only way in which the project hears that tabs, the focus or an exit have changed.
    this.saveSoon();
    this.host.carrier.touch(this.carryKey);
    const { workspace } = this;
    const sizes = new Map<ClientLayout, Map<string, Size>>();
    for (const pane of this.panes) {
      const layout = pane.layout && workspace.isAttached(pane.layout) ? pane.layout : workspace.latest;
      if (!sizes.has(layout)) sizes.set(layout, this.sizesFrom(layout));
      const size = sizes.get(layout)?.get(pane.surface);
      if (size) pane.resize(size);
    }
  }

  /** Call after a change to anything that is saved. */
  changed(): void {
    this.host.changed();
    void this.save();
  }

  /** Writes only the files whose content has changed. */
  async save(): Promise<boolean> {
    if (!this.saving) return false;
    const { files, host } = this;
    host.emit('projectSaved', this);
    host.carrier.touch(this.carryKey);
    const { project, panes, layout } = this.records();
    const written = await Promise.all([
      files.project.save(project),
      files.panes.save(panes),
      files.layout.save(layout),
    ]);
    return written.every(Boolean);
  }

  private records() {
    const { root, standIn, typedPath, identity, isRepository } = this;
    const folder = basename(this.stateFolder);
    const worktrees = this.worktrees.map((worktree) => worktree.saved());
    return {
      project: { root, standIn, typedPath, folder, identity, isRepository, worktrees },
      panes: { root, folder, worktrees, lastNumber: this.lastPaneNumber, panes: this.panes.map(savedPane) },
      layout: savedLayout(this.workspace),
    };
  }

  private get carryKey(): string {
    return `project ${basename(this.stateFolder)}`;
  }

  private handOver(): CarriedProject | null {
    if (!this.worthSaving) return null;
    const { project, panes, layout } = this.records();
    return {
      project: { version: projectFormat.version, ...project },
      panes: { version: panesFormat.version, ...panes },
      layout: { version: layoutFormat.version, ...layout },
      env: this.env,
    };
  }

  /** Saves within a second, and goes on trying for as long as the disk refuses. */
  private saveSoon(): void {
    this.saveTimer ??= setTimeout(async () => {
      this.saveTimer = undefined;
      if (this.worthSaving && !(await this.save())) this.saveSoon();
    }, SAVE_WITHIN_MS).unref();
  }

  /** A directory where a command was merely run leaves nothing behind. */
  private get worthSaving(): boolean {
    return this.lastPaneNumber + this.worktrees.length + this.workspace.tabs.length > 0;
  }

  async saveIfUsed(): Promise<void> {
    if (this.worthSaving) await this.save();
  }

  async saveForTheLastTime(): Promise<void> {
    const saved = this.saveIfUsed();
    this.saving = false;
    await saved;
  }

  async endProcesses(): Promise<void> {
    await Promise.all(this.panes.map(endProcesses));
  }

  private setRole(id: string, { agent }: PaneSpec['program'], worktree: string | null | undefined): void {
    this.workspace.roles.set(paneSurface(id), { worktree: worktree ?? null, isAgent: agent !== null });
  }

  private sizesFrom(layout: ClientLayout): Map<string, Size> {
    const tiles = this.workspace.tabs.flatMap((tab) => layout.layOut(tab).all);
    return new Map(
      tiles.map(({ surface, rect }) => {
        const { cols, rows } = inside(rect);
        return [surface, { cols: Math.max(cols, SMALLEST_PTY.cols), rows: Math.max(rows, SMALLEST_PTY.rows) }];
      }),
    );
  }
}
