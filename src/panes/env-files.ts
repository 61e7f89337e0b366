// A project's `.env` files hold credentials that no environment shows, and that an agent or a test often prints.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../store/errors.ts';
import { coalesced } from './coalesced.ts';
import type { Environment } from './environment.ts';
import { readPart } from './processes/process-facts.ts';
import { secrets } from './secrets.ts';
import { LONGEST_KEY } from './token-shapes.ts';

const ENV_FILE = /^\.(env(rc|[._-].+)?|dev\.vars|flaskenv)$|\.env$/;
const TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults)(\.env)?$/;
const MOST_BYTES = 256 * 1024;
/** These hold other people's files, and most of a checkout's folders. */
const PASSED_OVER = new Set(['.git', 'node_modules', 'site-packages', '__pycache__']);
/** The nearest folders are read first, and no more than this many. */
const MOST_FOLDERS = 5000;
const SAVE_PATIENCE_MS = 500;
const FINAL_PATIENCE_MS = 3000;
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))/gm;
/** Matches a stand-in such as `postgres` or `change-me`, which would be masked wherever the word is used, or a `$REFERENCE`. */
const NO_SECRET = /^[a-z]{1,12}([_-][a-z]{1,12})*$|^\$[({A-Z]/;

/** Finds the user's files, or those of one worktree, and follows them. */
class EnvFiles {
  /** What each file was like when it was last read. */
  private readonly stamps = new LRUCache<string, string>({ max: 1000 });
  /** The folders in which a search has begun or has found a file. People go on adding keys to those. */
  private readonly followed = new LRUCache<string, true>({ max: 200 });
  /** By their top folder. Panes that start together, as after a restart, share them. */
  private readonly searches = new Map<string, (leftOut: string[]) => Promise<void>>();
  private readonly unfinishedSearches = new Set<Promise<void>>();

  constructor(private readonly worktree?: string) {}

  get followsAny(): boolean {
    return this.followed.size > 0;
  }

  follow(folder: string): void {
    this.followed.set(folder, true);
  }

  /** Learns the credentials in the files at the top of a folder. */
  async learn(folder: string): Promise<void> {
    this.follow(folder);
    await this.learnIn(folder);
  }

  /** Learns the credentials in a folder's files at any depth, apart from those in the folders that are left out. */
  learnNested(top: string, leftOut: string[] = []): Promise<void> {
    const search = this.searches.get(top) ?? coalesced((folders: string[]) => this.search(top, folders));
    this.searches.set(top, search);
    this.follow(top);
    const searching = search(leftOut);
    this.unfinishedSearches.add(searching);
    return searching.finally(() => this.unfinishedSearches.delete(searching));
  }

  /** Reads the followed folders again, and waits for the searches that may yet find more. */
  relearn(): Promise<unknown> {
    return Promise.all([this.readFollowed(), ...this.unfinishedSearches]);
  }

  /** While a hung disk holds up one reading, no other is begun. */
  private readonly readFollowed = coalesced(() =>
    Promise.all([...this.followed.keys()].map((folder) => this.learnIn(folder))),
  );

  private async search(top: string, leftOut: string[]): Promise<void> {
    let room = MOST_FOLDERS;
    for (let folders = [top]; folders.length > 0; ) {
      room -= folders.length;
      const inner = await Promise.all(folders.map((folder) => this.learnIn(folder)));
      folders = inner
        .flat()
        .filter((folder) => !leftOut.includes(folder))
        .slice(0, room);
    }
    // The top stays followed, however many of its folders have files.
    this.follow(top);
  }

  /** Returns the folders in it. */
  private async learnIn(folder: string): Promise<string[]> {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
      if (codeOf(error) === 'ENOENT') this.followed.delete(folder);
      return [];
    });
    for (const { name } of entries.filter(({ name }) => ENV_FILE.test(name) && !TEMPLATE.test(name))) {
      this.follow(folder);
      secrets.learn(await this.variablesIn(join(folder, name)).catch(() => ({})), this.worktree);
    }
    return entries.flatMap((entry) =>
      entry.isDirectory() && !PASSED_OVER.has(entry.name) ? join(folder, entry.name) : [],
    );
  }

  /** Returns nothing for a file that has not changed since it was last read. */
  private async variablesIn(file: string): Promise<Environment> {
    // A password manager may serve the file through a pipe, and ask the user before each read.
    const found = await stat(file);
    if (!found.isFile() || found.size > MOST_BYTES) return {};
    const stamp = `${found.ino} ${found.size} ${found.ctimeMs}`;
    if (this.stamps.get(file) === stamp) return {};
    const text = await readPart(file, found.size);
    const assignments = Array.from(
      text.matchAll(ASSIGNMENT),
      ([, name = '', double, single, bare]) => [name, double ?? single ?? bare ?? ''] as const,
    );
    if (text) this.stamps.set(file, stamp);
    const longest = this.worktree === undefined ? MOST_BYTES : LONGEST_KEY;
    return Object.fromEntries(assignments.filter(([, value]) => value.length <= longest && !NO_SECRET.test(value)));
  }
}

export const usersEnvFiles = new EnvFiles();
/** Each worktree has its own, so that one with many folders does not stop another's from being followed. */
const worktreesEnvFiles = new Map<string, EnvFiles>();

function envFilesOf(worktree: string): EnvFiles {
  const files = worktreesEnvFiles.get(worktree) ?? new EnvFiles(worktree);
  worktreesEnvFiles.set(worktree, files);
  return files;
}

export const learnWorktreeEnvFiles = (path: string): Promise<void> => envFilesOf(path).learnNested(path);

/** Has the files at the top of a worktree read with the others from now on. */
export const followWorktreeEnvFiles = (path: string): void => envFilesOf(path).follow(path);

/** Learns what the files hold by now. */
export function relearnEnvFiles(): Promise<unknown> {
  for (const [path, files] of worktreesEnvFiles) if (!files.followsAny) worktreesEnvFiles.delete(path);
  return Promise.all([usersEnvFiles, ...worktreesEnvFiles.values()].map((files) => files.relearn()));
}

/** The wait has a limit, since what is about to be written must not be lost to a hung disk. */
const relearnWithin = (patienceMs: number) =>
  Promise.race([relearnEnvFiles(), delay(patienceMs, undefined, { ref: false })]);

/** For scrollback, which is masked again if the reading finds a key too late. */
export const relearnBeforeSave = (): Promise<unknown> => relearnWithin(SAVE_PATIENCE_MS);

/** Waits longer, for a text that is about to be shown or committed, or that is not saved again. */
export const relearnBeforeFinalMasking = (): Promise<unknown> => relearnWithin(FINAL_PATIENCE_MS);
