// Moving HEAD and the index together with the files, under git's own locks.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { currentBranch, lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { copyIndex } from '../snapshot/private-index.ts';
import type { Journal, Plan } from './journal.ts';

export const headRef = (branch: string | null): string => (branch ? `refs/heads/${branch}` : 'HEAD');

export const changedMeanwhile = () =>
  new UserError('The worktree changed in the meantime, so nothing was done. Look at it again, and retry.');

const locked = (git: Git, lock: string) =>
  new UserError(
    `Another git is at work in ${visibleText(git.path)}, so nothing was changed. Try again, or if none is running, delete ${visibleText(lock)}.`,
  );

async function tryRefLock(git: Git, ref: string, at: string): Promise<void> {
  const input = `start\nverify ${ref} ${at}\nprepare\nabort\n`;
  await git
    .uncancellable()
    .text(['update-ref', '--stdin'], { input })
    .catch((error) => {
      // With reftables, git does not name the lock.
      const { own, common } = git.directories;
      const lock =
        /Unable to create '(.*\.lock)': File exists/.exec(messageOf(error))?.[1] ??
        [common, own].map((folder) => join(folder, 'reftable/tables.list.lock')).find(existsSync);
      throw lock ? locked(git, lock) : error;
    });
}

/** Refuses while another git holds a checkout's index or branch. */
export async function requireUnlocked(git: Git, ref: string, at: string): Promise<void> {
  const lock = join(git.directories.own, 'index.lock');
  if (existsSync(lock)) throw locked(git, lock);
  await tryRefLock(git, ref, at);
}

export class HeadMove {
  private readonly lock: string;
  private readonly nextIndex: string;
  private readonly mark: string;

  constructor(
    private readonly git: Git,
    journal: Journal,
    private readonly head: NonNullable<Plan['head']>,
  ) {
    const { own } = git.directories;
    this.lock = join(own, 'index.lock');
    this.nextIndex = join(own, `canopy-${journal.id}.index`);
    this.mark = `canopy ${journal.id}\n`;
  }

  /** Locks the index, and refuses unless HEAD is where it was and its branch is free to move. */
  async acquire(): Promise<void> {
    const { git, head, lock } = this;
    try {
      writeFileSync(lock, this.mark, { flag: 'wx' });
    } catch (error) {
      if (codeOf(error) === 'EEXIST') throw locked(git, lock);
      // On a full disk the file is made, and cannot be written.
      if (existsSync(lock) && readFileSync(lock).length === 0) rmSync(lock);
      throw error;
    }
    const [branch, at] = await Promise.all([currentBranch(git), this.position()]);
    if (headRef(branch) !== head.ref || at !== head.from) throw changedMeanwhile();
    await tryRefLock(git, head.ref, head.from);
  }

  /** Whether the lock is still canopy's, and HEAD is where this move found it or has put it. */
  async isUndisturbed(): Promise<boolean> {
    const { ref, from, to } = this.head;
    const [branch, at] = await Promise.all([currentBranch(this.git), this.position()]);
    return this.isHeld() && headRef(branch) === ref && (at === from || at === to);
  }

  stageIndex(file: string): Promise<void> {
    return copyIndex(file, this.nextIndex);
  }

  /** The moment at which the change happens. Returns the failure if the branch is still where it was. */
  async commit(): Promise<{ error: unknown } | undefined> {
    if (!this.isHeld()) return { error: changedMeanwhile() };
    const { ref, from, to, reason } = this.head;
    // Hooks compare ORIG_HEAD with HEAD to see what has come in.
    const input = `update ${ref} ${to} ${from}\n${reason === 'commit' ? '' : `update ORIG_HEAD ${from}\n`}`;
    try {
      await this.git.text(['update-ref', '-m', `canopy: ${reason}`, '--stdin'], { input });
    } catch (error) {
      if ((await this.position()) === from) return { error };
    }
    if (this.isHeld() && existsSync(this.nextIndex)) renameSync(this.nextIndex, this.lock.replace(/\.lock$/, ''));
    return undefined;
  }

  release(): void {
    rmSync(this.nextIndex, { force: true });
    if (this.isHeld()) rmSync(this.lock);
  }

  private isHeld(): boolean {
    return existsSync(this.lock) && readFileSync(this.lock, 'latin1') === this.mark;
  }

  private async position(): Promise<string | undefined> {
    return (await lookUp(this.git, [this.head.ref]))[0]?.id;
  }
}
