import { createHash } from 'node:crypto';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../../../panes/environment.ts';
import type { ProjectLocation } from '../../../protocol/git-facts.ts';
import { paths } from '../../../store/paths.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Pane } from '../panes/pane.ts';
import { chooseCheckout } from './checkout.ts';
import { findWorktrees } from './find-worktrees.ts';
import { followWorktrees, identityOf, movedProject, moveProject } from './moves.ts';
import { type CarriedProject, type LoadedProject, loadProjectFiles, Project } from './project.ts';
import { paneNumber } from './saved-panes.ts';

const folderFor = (root: string): string =>
  `${basename(root)
    .replace(/[^\w-]/g, '_')
    .slice(0, 40)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`;

const entry = (...path: string[]) => lstat(join(...path)).catch(() => undefined);

/** The nearest folder at or above `cwd` with a `.git` folder in it. Undefined wherever git might stop short of that. */
async function checkoutAround(cwd: string, env: Environment): Promise<string | undefined> {
  if (env.GIT_CEILING_DIRECTORIES) return undefined;
  const [start, real] = await Promise.all([entry(cwd), realpath(cwd).catch(() => '')]);
  if (!start?.isDirectory() || real !== cwd) return undefined;
  for (let root = cwd; root !== dirname(root); root = dirname(root)) {
    const marker = await entry(root, '.git');
    // Git does not look beyond a mount point.
    if (marker) return marker.isDirectory() && marker.dev === start.dev ? root : undefined;
    // This folder may be a bare repository, or a submodule's git directory.
    if (await entry(root, 'HEAD')) return undefined;
  }
  return undefined;
}

/** Every project that the host knows. */
export class Projects {
  private readonly all: Project[] = [];
  private readonly opened = new Map<string, Promise<Project>>();
  /** State folders in which no readable file names the project. Each is claimed when its project is next used. */
  private readonly unclaimed = new Map<string, LoadedProject>();
  private lastPaneNumber = 0;

  constructor(private readonly host: Host) {}

  [Symbol.iterator](): Iterator<Project> {
    return this.all.values();
  }

  panes(): Pane[] {
    return this.all.flatMap((project) => project.panes);
  }

  newPaneId(): string {
    return `%${++this.lastPaneNumber}`;
  }

  async load(): Promise<void> {
    const { HOME = '', PATH = '' } = process.env;
    const entries = await readdir(paths.projects, { withFileTypes: true }).catch(() => []);
    const onDisk = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
    const carried = [...this.host.carrier.received.values.keys()].flatMap(
      (key) => /^project (.+)/.exec(key)?.[1] ?? [],
    );
    const folders = [...new Set([...onDisk, ...carried.filter((folder) => this.carriedIn(folder))])];
    const found = await Promise.all(folders.map(async (folder) => ({ folder, loaded: await this.filesIn(folder) })));
    // Projects with intact records go first, so that worktrees found again are given ports that no other has.
    found.sort((a, b) => Number(!a.loaded.project) - Number(!b.loaded.project));
    for (const { folder, loaded } of found) {
      const root = [loaded.project, loaded.panes].find(
        (each) => each && (each.folder ?? folderFor(each.root)) === folder,
      )?.root;
      if (root === undefined || this.opened.has(root)) {
        this.unclaimed.set(folder, loaded);
        continue;
      }
      const numbers = loaded.panes?.panes.map(({ id }) => paneNumber(id)) ?? [];
      this.lastPaneNumber = Math.max(this.lastPaneNumber, loaded.panes?.lastNumber ?? 0, ...numbers);
      const project = await this.open(
        { root, isRepository: loaded.project?.isRepository ?? true },
        this.carriedIn(folder)?.env ?? { HOME, PATH },
        loaded,
      );
      this.opened.set(root, Promise.resolve(project));
    }
  }

  /** The project that holds a directory. */
  async holding(cwd: string, env: Environment): Promise<Project> {
    const found = (await this.openRepositoryAt(cwd, env)) ?? (await this.host.worker.run('findProject', { cwd, env }));
    const opening = this.opened.get(found.root) ?? this.arrive(found, env);
    this.opened.set(found.root, opening);
    const project = await opening;
    project.isRepository = found.isRepository;
    project.env = env;
    project.identity = await identityOf(found);
    await followWorktrees(project);
    chooseCheckout(project, found);
    return project;
  }

  /** Returns the project for a place where none is known: one that has moved there, or else a new one. */
  private async arrive(location: ProjectLocation, env: Environment): Promise<Project> {
    const roots = new Map(this.all.map((project) => [project, project.root]));
    const moved = await movedProject(this.host, location, env);
    // Another copy of the repository may have claimed the project in the meantime.
    if (!moved || moved.root !== roots.get(moved))
      return this.open(location, env, this.unclaimed.get(this.freeFolder(location.root)));
    this.opened.delete(moved.root);
    moved.env = env;
    await moveProject(moved, location.root);
    return moved;
  }

  /** A project that has moved away keeps its folder, so the next one in its place needs another. */
  private freeFolder(root: string): string {
    const taken = this.all.map(({ stateFolder }) => basename(stateFolder));
    let folder = folderFor(root);
    for (let number = 2; taken.includes(folder); number++) folder = `${folderFor(root)}-${number}`;
    return folder;
  }

  /**
   * Recognises a repository that is open already without starting git, which would take a third of a command's time.
   */
  private async openRepositoryAt(cwd: string, env: Environment): Promise<ProjectLocation | undefined> {
    const root = await checkoutAround(cwd, env);
    const project = this.all.find((each) => each.root === root && each.isRepository && !each.standIn);
    return project && { root: project.root, isRepository: true };
  }

  private async open(location: ProjectLocation, env: Environment, loaded: LoadedProject | undefined): Promise<Project> {
    const { host } = this;
    const { files, ...saved } = loaded ?? (await this.filesIn(this.freeFolder(location.root)));
    const record = saved.project?.root === location.root ? saved.project : undefined;
    const panes = saved.panes?.root === location.root ? saved.panes : undefined;
    const project = new Project(host, files, record ?? { ...location, worktrees: panes?.worktrees ?? [] });
    project.env = env;
    this.all.push(project);
    // No git job may run before the project's approvals are known.
    await host.runHooks('projectOpening', project);
    if (!record && location.isRepository) await findWorktrees(project, !!loaded).catch(log);
    project.restore(panes, saved.layout);
    host.emit('projectOpened', project);
    for (const pane of project.panes) host.emit('paneAdded', pane);
    await host.runHooks('projectRestoring', project);
    return project;
  }

  private filesIn(folder: string): Promise<LoadedProject> {
    return loadProjectFiles(join(paths.projects, folder), (text) => this.host.warn(text), this.carriedIn(folder));
  }

  private carriedIn(folder: string): CarriedProject | undefined {
    return (this.host.carrier.received.values.get(`project ${folder}`) as CarriedProject | null) ?? undefined;
  }
}
