import { EventEmitter } from 'node:events';
import type { Project } from './project.ts';
import { ScanQueue } from './scan-queue.ts';
import type { Worktree } from './worktree.ts';

/** The first scan waits for the watcher to start, so that no change is missed, but it waits no longer than this. */
const FIRST_SCAN_MS = 3000;
/** The time between scans that only a pane's output prompts. It is long because most output changes no file. */
const ACTIVITY_MS = 1500;

interface Watched {
  stop(): void;
  /** Whether every directory is watched; unknown until the watcher has started. */
  complete?: boolean;
}

/** Leaves one watch for each of the names. `stops` holds the functions that end them. */
function keepWatching(stops: Map<string, () => void>, names: string[], start: (name: string) => () => void): void {
  for (const [name, stop] of stops) {
    if (names.includes(name)) continue;
    stop();
    stops.delete(name);
  }
  for (const name of names) if (!stops.has(name)) stops.set(name, start(name));
}

/** The watchers and the scans of one project. */
class ProjectWatch {
  readonly scans = new ScanQueue();
  readonly worktrees = new Map<Worktree, Watched>();
  private readonly bases = new Map<string, () => void>();
  private readonly pushes = new Map<string, () => void>();

  constructor(
    private readonly project: Project,
    private readonly onBaseMoved: (base: string) => void,
  ) {}

  cover(worktrees: Worktree[]): void {
    for (const [worktree, { stop }] of this.worktrees) {
      if (worktrees.includes(worktree)) continue;
      stop();
      this.worktrees.delete(worktree);
      this.scans.remove(worktree);
    }
    for (const worktree of worktrees) if (!this.worktrees.has(worktree)) this.watchFiles(worktree);

    const bases = worktrees.map(({ base }) => base);
    keepWatching(this.bases, bases, (base) => this.watchBase(base));
    // A push changes nothing in the worktree, and matters only to a branch that has something to push.
    const unpushed = worktrees.flatMap(({ branch, standing }) => (branch !== null && standing.unpushed ? branch : []));
    keepWatching(this.pushes, unpushed, (branch) => this.watchPushes(branch));
  }

  private watchFiles(worktree: Worktree): void {
    const { host, env } = this.project;
    const request = { path: worktree.path, env, background: true };
    const watched: Watched = {
      stop: host.worker.watch(request, ({ complete }) => {
        if (watched.complete === undefined) this.scans.routine(worktree, 0);
        else this.scans.changed(worktree);
        watched.complete = complete;
      }),
    };
    this.worktrees.set(worktree, watched);
    this.scans.add(worktree, FIRST_SCAN_MS);
  }

  private watchBase(base: string): () => void {
    const { host, env, root } = this.project;
    const request = { path: root, base, env, background: true };
    const moved = () => {
      for (const worktree of this.worktrees.keys()) if (worktree.base === base) this.scans.routine(worktree, 0);
      this.onBaseMoved(base);
    };
    return host.worker.watch(request, moved);
  }

  private watchPushes(branch: string): () => void {
    const { host, env, root } = this.project;
    const request = { path: root, pushesOf: branch, env, background: true };
    return host.worker.watch(request, () => {
      for (const worktree of this.worktrees.keys()) if (worktree.branch === branch) this.scans.routine(worktree, 0);
    });
  }
}

/** Keeps the worktrees' summaries current, in the projects that somebody is looking at and no others. */
export class WorktreeScanner extends EventEmitter<{ baseMoved: [project: Project, base: string] }> {
  private readonly projects = new Map<Project, ProjectWatch>();

  follow(projects: Project[]): void {
    for (const [project, watch] of this.projects) {
      if (projects.includes(project)) continue;
      watch.cover([]);
      this.projects.delete(project);
    }
    for (const project of projects) {
      const watch =
        this.projects.get(project) ?? new ProjectWatch(project, (base) => this.emit('baseMoved', project, base));
      this.projects.set(project, watch);
      watch.cover(project.worktrees);
    }
  }

  /** Drops a project's watchers, whose folders may have been replaced. The next `follow` makes new ones. */
  restart(project: Project): void {
    this.projects.get(project)?.cover([]);
  }

  /** Schedules a scan, because the worktree's files may have changed. */
  touch(worktree: Worktree): void {
    this.projects.get(worktree.project)?.scans.changed(worktree);
  }

  /** Call when one of the worktree's panes prints. That prompts a scan if the watcher cannot see every directory. */
  sawActivity(worktree: Worktree): void {
    const watch = this.projects.get(worktree.project);
    if (watch?.worktrees.get(worktree)?.complete === false) watch.scans.changed(worktree, ACTIVITY_MS);
  }
}
