import { type FSWatcher, watch } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { codeOf } from '../store/errors.ts';
import { isWithin } from '../store/within.ts';
import { Git, type InWorktree } from './git/runner.ts';
import { watchSandbox } from './sandbox/changes.ts';
import { watchBase, watchPushes } from './watch-refs.ts';

const MOST_WATCHES = 2000;
/** On macOS one watch covers a whole tree, and all of a process's watches fail once it has 4,096 of them. */
const WATCHES_RECURSIVELY = process.platform === 'darwin';
const MOST_PATHS = 2000;
const GATHER_MS = 100;
const SUBMODULE_LINK = /^gitdir: .*\/modules\//;
/** Names in the git directory that change with HEAD. A snapshot writes only objects and refs, which are not watched. */
const HEAD_FILES = /^(HEAD|MERGE_HEAD|index|logs|reftable|tables\.list)$/;

/**
 * A checkout's files and HEAD. With `base`, only where that branch points; with `pushesOf`, only where that branch is
 * on the remotes; and with `sandbox`, only what crosses to and from its sandbox.
 */
export type WatchRequest = InWorktree & {
  base?: string;
  pushesOf?: string;
  sandbox?: boolean;
  maxWatches?: number;
  recursive?: boolean;
};

/** `complete` is false when some directories go unwatched, so that only polling will notice changes in them. */
export type OnChange = (watching: { complete: boolean }) => void;

/** Calls `onChange` after each burst of changes, and for files also once the watches are in place. Returns how to stop. */
export function watchWorktree(
  { base, pushesOf, sandbox, maxWatches = MOST_WATCHES, recursive = WATCHES_RECURSIVELY, ...where }: WatchRequest,
  onChange: OnChange,
): () => void {
  if (sandbox) return watchSandbox(where.path, () => onChange({ complete: true }));
  if (base !== undefined) return watchBase({ ...where, base }, () => onChange({ complete: true }));
  if (pushesOf !== undefined) return watchPushes({ ...where, branch: pushesOf }, () => onChange({ complete: true }));
  const watcher = new WorktreeWatcher(where, maxWatches, recursive, onChange);
  return () => watcher.stop();
}

const foldersAbove = (path: string): string[] =>
  dirname(path) === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];

class WorktreeWatcher {
  /** By path within the worktree; the top is `.`. */
  private readonly directories = new Map<string, FSWatcher>();
  private headWatchers: FSWatcher[] = [];
  /** Spares a git call each time an ignored log is written. */
  private readonly knownIgnored = new Set<string>();
  /** The submodules that have been met, which have ignore rules of their own. */
  private readonly submodules = new Set<string>();
  private readonly touched = new Set<string>();
  private needsRescan = true;
  private headMoved = true;
  private complete = true;
  /** A watch has reported an error. Another would do the same, so polling takes over. */
  private failed = false;
  private stopped = false;
  /** Set from the first event of a burst until it has been dealt with. */
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly where: InWorktree,
    private readonly maxWatches: number,
    private readonly recursive: boolean,
    private readonly onChange: OnChange,
  ) {
    this.schedule(0);
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
    for (const watcher of [...this.directories.values(), ...this.headWatchers]) watcher.close();
  }

  private schedule(delay = GATHER_MS): void {
    this.timer ??= setTimeout(async () => {
      const began = performance.now();
      const changed = await this.catchUp().catch(() => {
        this.complete = false;
        return true;
      });
      if (this.stopped) return;
      this.timer = undefined;
      // Under constant change, rest for several times as long as the work took.
      const rest = Math.max(GATHER_MS, 4 * (performance.now() - began));
      if (this.touched.size > 0 || this.needsRescan || this.headMoved) this.schedule(rest);
      if (changed) this.onChange({ complete: this.complete && !this.failed });
    }, delay);
  }

  /** Brings the watches up to date, and says whether anything that matters has changed. */
  private async catchUp(): Promise<boolean> {
    const { needsRescan, headMoved } = this;
    const touched = [...this.touched];
    this.touched.clear();
    this.needsRescan = this.headMoved = false;
    if (needsRescan || headMoved) this.knownIgnored.clear();

    const git = await Git.open(this.where);
    if (headMoved) await this.watchHead(git);
    if (needsRescan) this.complete = true;
    // Once an ignored folder is known as such, nothing that happens in it costs a git call.
    if (this.recursive) await this.notIgnored(git, [...new Set(touched.flatMap(foldersAbove))]);
    const relevant = needsRescan ? ['.'] : await this.notIgnored(git, touched);
    if (this.recursive) {
      if (needsRescan) this.watchWholeTree();
    } else {
      // A directory that was replaced needs a new watch, as the old one went with the old directory.
      for (const path of relevant) this.unwatch(path);
      await this.watchTrees(git, relevant);
    }
    return headMoved || relevant.length > 0;
  }

  private noticed(directory: string, name: string | null): void {
    const path = join(directory, name ?? '');
    const isIgnored = (each: string) => basename(each) === '.git' || this.knownIgnored.has(each);
    if (isIgnored(path) || (this.recursive && foldersAbove(path).some(isIgnored))) return;
    if (basename(path) === '.gitignore' || this.touched.size >= MOST_PATHS) this.needsRescan = true;
    else this.touched.add(path);
    this.schedule();
  }

  private watchWholeTree(): void {
    if (this.directories.has('.')) return;
    const watcher = this.open(this.where.path, (name) => this.noticed('.', name), true);
    if (watcher) this.directories.set('.', watcher);
  }

  /** Level by level, so that it is the deepest directories that the cap leaves out. */
  private async watchTrees(git: Git, paths: string[]): Promise<void> {
    for (let level = paths; level.length > 0; ) {
      const below: string[] = [];
      for (const path of level) below.push(...(await this.watchDirectory(path)));
      level = await this.notIgnored(git, below);
    }
  }

  /** Returns its subdirectories, read after the watch is set so that none slips between the two. */
  private async watchDirectory(path: string): Promise<string[]> {
    const directory = join(this.where.path, path);
    const isDirectory = path === '.' || (await lstat(directory).catch(() => null))?.isDirectory();
    if (!isDirectory || this.directories.has(path)) return [];
    if (this.directories.size >= this.maxWatches) {
      this.complete = false;
      return [];
    }
    const watcher = this.open(directory, (name) => this.noticed(path, name));
    if (!watcher) return [];
    this.directories.set(path, watcher);
    const entries = await readdir(directory, { withFileTypes: true }).catch(() => []);
    if (path !== '.' && entries.some(({ name }) => name === '.git')) {
      // An edit in a submodule makes a check old. Nothing depends on the files of any other nested repository.
      const link = await readFile(join(directory, '.git'), 'utf8').catch(() => '');
      if (!SUBMODULE_LINK.test(link)) return [];
      this.submodules.add(path);
    }
    return entries.filter((entry) => entry.isDirectory() && entry.name !== '.git').map(({ name }) => join(path, name));
  }

  private unwatch(path: string): void {
    if (!this.directories.has(path)) return;
    for (const [other, watcher] of this.directories) {
      if (path !== '.' && !isWithin(other, path)) continue;
      watcher.close();
      this.submodules.delete(other);
      this.directories.delete(other);
    }
  }

  private async watchHead(git: Git): Promise<void> {
    const gitDirectory = git.directories.own;
    const moved = (name: string | null) => {
      if (!HEAD_FILES.test(name ?? 'HEAD')) return;
      this.headMoved = true;
      this.schedule();
    };
    for (const watcher of this.headWatchers) watcher.close();
    this.headWatchers = ['.', 'logs', 'reftable'].flatMap((name) => this.open(join(gitDirectory, name), moved) ?? []);
  }

  private open(directory: string, listener: (name: string | null) => void, recursive = false): FSWatcher | undefined {
    if (this.stopped || this.failed) return undefined;
    try {
      return watch(directory, { recursive }, (_, name) => listener(name)).on('error', () => {
        this.failed = this.needsRescan = true;
        this.schedule();
      });
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.complete = false;
      return undefined;
    }
  }

  private async notIgnored(git: Git, paths: string[]): Promise<string[]> {
    if (paths.length === 0 || this.stopped) return [];
    if (this.knownIgnored.size > MOST_PATHS) this.knownIgnored.clear();
    const owners = paths.map((path) => foldersAbove(path).find((folder) => this.submodules.has(folder)) ?? '.');
    for (const owner of new Set(owners)) {
      const inOwner = owner === '.' ? git : await Git.open({ path: join(git.path, owner), env: this.where.env });
      // `./` keeps a leading colon from being read as pathspec magic. Git fails both when nothing is ignored and when
      // it cannot tell: either way the paths count.
      const input = paths.map((path, at) => (owners[at] === owner ? `./${relative(owner, path)}\0` : '')).join('');
      const answer = (await inOwner.textOrNull(['check-ignore', '-z', '--stdin'], { input })) ?? '';
      for (const path of answer.split('\0').slice(0, -1)) this.knownIgnored.add(join(owner, path));
    }
    return paths.filter((path) => !this.knownIgnored.has(path));
  }
}
