import type { Project } from './project.ts';
import type { Worktree } from './worktree.ts';

const SETTLE_MS = 250;
/** A scan is followed by a rest this many times as long, so a slow repository is scanned less often. */
const REST_FACTOR = 4;
/** The net under the watchers, which miss things on some file systems. */
const SLOW_POLL_MS = 120_000;

/** Keeps one worktree's summary current: on its watcher's word, one scan at a time. */
class Follower {
  private readonly stopWatching: () => void;
  private timer: NodeJS.Timeout | undefined;
  private state: 'resting' | 'due' | 'scanning' | 'overtaken' | 'stopped' = 'resting';
  private restUntil = 0;

  constructor(private readonly worktree: Worktree) {
    const { host, env } = worktree.project;
    this.stopWatching = host.worker.watch({ path: worktree.path, env }, () => this.touch());
    void this.scan();
  }

  touch(): void {
    if (this.state === 'scanning') this.state = 'overtaken';
    if (this.state !== 'resting') return;
    this.state = 'due';
    this.scanIn(Math.max(SETTLE_MS, this.restUntil - performance.now()));
  }

  stop(): void {
    this.state = 'stopped';
    clearTimeout(this.timer);
    this.stopWatching();
  }

  private scanIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.scan(), ms);
  }

  private async scan(): Promise<void> {
    const began = performance.now();
    this.state = 'scanning';
    await this.worktree.refresh();
    this.rest(began);
  }

  private rest(began: number): void {
    if (this.state === 'stopped') return;
    const overtaken = this.state === 'overtaken';
    this.restUntil = performance.now() + REST_FACTOR * (performance.now() - began);
    this.state = 'resting';
    if (overtaken) this.touch();
    else this.scanIn(SLOW_POLL_MS * (1 + Math.random()));
  }
}

/** Follows the worktrees of the projects that somebody is looking at, and no others. */
export class Freshness {
  private readonly followers = new Map<Worktree, Follower>();

  follow(projects: Project[]): void {
    const wanted = new Set(projects.flatMap((project) => project.worktrees));
    for (const [worktree, follower] of this.followers) {
      if (wanted.has(worktree)) continue;
      follower.stop();
      this.followers.delete(worktree);
    }
    for (const worktree of wanted)
      if (!this.followers.has(worktree)) this.followers.set(worktree, new Follower(worktree));
  }

  touch(worktree: Worktree): void {
    this.followers.get(worktree)?.touch();
  }
}
