// A repository in which random actions are taken while files are saved, the disk fills, git collects its garbage and
// the host is killed.
import { execFile } from 'node:child_process';
import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { eventually } from '../../support/eventually.js';
import { checkout } from '../../support/repo.js';
import { collectGarbage } from '../steps.js';
import { Driver, STAGING } from './driver.js';
import { Ledger } from './ledger.js';
import { filesIn, savesOnDisk, stateOf } from './look.js';
import { savesIn, Writer } from './writer.js';

const IGNORED = '.env';
export const BASE_FILE = 'base.txt';
const MOST_WORKTREES = 3;
/** The requests that have happened only if a branch has moved. */
const MOVE_A_BRANCH = ['merge.land', 'merge.update', 'merge.commit'];

const among = (list, choice) => list[choice % list.length];
const without = (state, keys) => Object.fromEntries(Object.entries(state).filter(([key]) => !keys.has(key)));

export class World {
  /** What has happened, to be read after a failure. */
  history = [];
  tally = {};
  #writer = new Writer();
  #made = 0;

  /** Without `canFill`, the disk is an ordinary one. */
  constructor(canopy, canFill) {
    this.canopy = canopy;
    this.repo = canopy.repo;
    this.canFill = canFill;
    this.driver = new Driver(canopy);
    this.ledger = new Ledger(this.repo, this.driver);
    this.repo.commit({ '.gitignore': `${IGNORED}\n` });
  }

  async take(step) {
    const { driver, repo } = this;
    const { choice, flag } = step;
    const worktrees = await driver.ask('worktree.list');
    const isCrowded = worktrees.length >= MOST_WORKTREES;
    const kind = isCrowded && ['new', 'restore'].includes(step.kind) ? 'rm' : step.kind;
    const target = among(worktrees, choice);
    if (kind === 'restore' || !target) {
      const removed = among(await driver.ask('worktree.removed'), choice);
      if (removed) return this.#act(step, this.#placeOf(removed.name), 'worktree.restore', { name: removed.id });
    }
    if (kind === 'new' || kind === 'restore' || !target) {
      const name = `w${this.#made++}`;
      return this.#act(step, this.#placeOf(name), 'pane.new', { name, command: ['sleep', '600'] });
    }

    const worktree = target.name;
    const act = (method, params) => this.#act(step, target, method, { worktree, ...params });
    // Every action finds work that exists nowhere else, and an update finds something new in the base.
    for (const edit of step.edits) this.#save(target, target.path, edit);
    if (kind === 'update') this.#save(target, repo.root, { ...step.edits[0], file: BASE_FILE });
    if (kind === 'update' || (kind === 'merge' && choice % 5)) repo.commit();
    if (step.commitsFirst && kind !== 'commit' && kind !== 'revert') checkout(target.path, repo.env).commit();

    if (kind === 'checkpoint') await act('checkpoint.take');
    if (kind === 'commit') await act('merge.commit', { message: 'Work' });
    if (kind === 'rm') await act('worktree.remove', { force: choice % 4 > 0 });
    if (kind === 'revert') await this.#revert(step, target);
    if (kind === 'rewind') {
      const checkpoint = among(await driver.ask('checkpoint.list', { worktree }), choice);
      await (checkpoint ? act('checkpoint.rewind', { id: checkpoint.id, force: true }) : act('checkpoint.take'));
    }
    if (kind === 'merge' || kind === 'update') {
      const { result } = await (kind === 'merge' ? act('merge.land', { squash: flag }) : act('merge.update'));
      if (result?.conflicts.length > 0) this.#resolve(target);
    }
  }

  /** With a new host, after git has dropped all that it may, and with every removed worktree brought back. */
  async expectNothingLost() {
    const { canopy, driver, repo } = this;
    await canopy.run(['stop']);
    collectGarbage(repo);
    await driver.connect();
    for (const { id } of await driver.ask('worktree.removed')) await driver.ask('worktree.restore', { name: id });
    expect(await driver.ask('worktree.removed')).toEqual([]);
    await this.ledger.expectNothingLost((await driver.ask('worktree.list')).map(({ name }) => name));
    repo.git('fsck');
    repo.saved('fsck');
  }

  #placeOf(name) {
    const { root } = this.repo;
    return { name, path: join(root, '..', `${basename(root)}.worktrees`, name) };
  }

  #count(what) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  /** Returns the file's path. */
  #save({ name }, folder, { file: pattern, way }) {
    const file = pattern.replace('NAME', name);
    const { saved, overwritten } = this.#writer.save(folder, file, way);
    this.ledger.release(overwritten);
    if (saved) this.ledger.owe([saved], name);
    this.history.push(`  ${saved ? `save ${saved}` : 'no save'} ${way} in ${basename(folder)}/${file}`);
    return join(folder, file);
  }

  /** The user merges the base by hand, and takes their own side. */
  #resolve({ path }) {
    const files = checkout(path, this.repo.env);
    const before = savesOnDisk(path);
    files.commit();
    files.git('merge', '--quiet', '--no-edit', '--strategy=ours', 'main');
    this.ledger.release(before);
    this.history.push('  merged by hand');
  }

  /** A revert discards what was drawn and nothing else, and its undo brings that back. */
  async #revert(step, target) {
    const { driver, ledger } = this;
    const worktree = target.name;
    const { files } = await driver.ask('review.diff', { worktree, scope: 'uncommitted' });
    const file = among(files, step.choice);
    if (!file) return this.#act(step, target, 'checkpoint.take', { worktree });
    const drawn = file.newBlob ? savesIn((await driver.ask('review.blob', { worktree, blob: file.newBlob })).text) : [];
    const calm = { ...step, saves: [], fill: null, gcAt: null, killAt: null };
    const [reverting, undoing] = step.flag ? [calm, step] : [step, calm];
    const reverted = await this.#act(reverting, target, 'review.revert', { worktree, file }, ({ error, killed }) => {
      if (!error || killed) ledger.release(drawn);
    });
    if (reverted.error || reverted.killed) return;
    const committed = savesIn(filesIn(target.path)[file.path] ?? '');
    const undone = await this.#act(undoing, target, 'review.undo', { worktree }, ({ error }, touched) => {
      if (!error && !touched.has(join(target.path, file.path))) ledger.owe(drawn, worktree);
    });
    // What the revert had put back is only in a commit again, which a later rewind may take off the branch.
    if (!undone.error || undone.killed) ledger.release(committed);
  }

  /** Leaves so many blocks free. */
  #fillDisk(filler, blocks) {
    const { bavail, bsize } = statfsSync(this.canopy.disk);
    try {
      writeFileSync(filler, Buffer.alloc(Math.max(0, bavail - blocks) * bsize));
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
    }
    this.#count('full disks');
    this.history.push(`  the disk fills, but for ${blocks} blocks`);
  }

  /** It may fail, on a full disk or on a ref that canopy has locked. */
  #collectGarbage() {
    const { root: cwd, env } = this.repo;
    this.#count('collections');
    this.history.push('  git gc begins');
    return new Promise((resolve) => execFile('git', ['gc', '--quiet', '--prune=now'], { cwd, env }, resolve));
  }

  /** One request, with all that the step does to it, and then the checks. `account` tells the ledger what it meant. */
  async #act({ edits, saves, fill, gcAt, killAt }, target, method, params, account) {
    const { driver, ledger, repo } = this;
    const checkouts = [repo.root, target.path];
    const filler = join(this.canopy.disk, 'filler');
    const before = stateOf(repo, checkouts);
    const uncommitted = this.#uncommittedInMain();
    for (const path of checkouts) ledger.owe(savesOnDisk(path), path === repo.root ? 'main' : target.name);

    const touched = new Set();
    let collecting;
    const events = saves.map((save) => ({
      at: save.at,
      run: () => {
        // Nobody has a file open in a worktree that is yet to be made.
        const inMain = method === 'pane.new' || (method === 'merge.land') !== save.elsewhere;
        // A save that comes this late is most at risk in a file that is about to be replaced.
        const replaced = params.file?.path ?? (method === 'merge.update' ? BASE_FILE : edits[0].file);
        const file = save.at === STAGING ? replaced : save.file;
        touched.add(this.#save(target, inMain ? repo.root : target.path, { ...save, file }));
        this.#count('saves during actions');
      },
    }));
    if (fill && this.canFill) events.push({ at: fill.at, run: () => this.#fillDisk(filler, fill.blocks) });
    if (gcAt !== null) events.push({ at: gcAt, run: () => (collecting = this.#collectGarbage()) });

    this.history.push(`${method} ${target.name} ${params.id ?? params.file?.path ?? ''}`);
    const outcome = await driver.disturbed(method, params, { events, killAt, checkouts: checkouts.filter(existsSync) });
    await collecting;
    rmSync(filler, { force: true });
    const { result, error, killed } = outcome;
    const hasFailed = !killed && (error !== undefined || result?.conflicts?.length > 0) && !result?.undo;
    const told = [error ?? [], result?.warnings ?? []].flat().join('\n');
    const ending = killed ? 'killed' : hasFailed ? 'failed' : 'done';
    this.history.push(`  ${ending} ${told}`);
    this.#count(`${method} ${ending}`);
    if (told.includes('What was there is in checkpoint')) this.#count('saves put in a checkpoint');
    expect.soft(told).not.toContain('went wrong');
    if (killed) await driver.connect();

    ledger.told(told);
    account?.(outcome, touched);
    await ledger.expectNothingLost([target.name]);
    if (hasFailed || (killed && MOVE_A_BRANCH.includes(method))) {
      const after = stateOf(repo, checkouts);
      if (hasFailed || after.branches === before.branches)
        expect(without(after, touched), 'a failed action changes nothing').toEqual(without(before, touched));
    }
    // A merge lands whole or not at all, so the only changes in the main checkout are the writer's.
    expect(this.#uncommittedInMain().filter((path) => !touched.has(path) && !uncommitted.includes(path))).toEqual([]);
    if (collecting) repo.git('fsck', '--connectivity-only');
    if (killed) await eventually(() => !existsSync(join(repo.root, '.git/index.lock')));
    return outcome;
  }

  #uncommittedInMain() {
    const lines = this.repo.git('--no-optional-locks', 'status', '--porcelain', '--untracked-files=all').split('\n');
    return lines.filter(Boolean).map((line) => join(this.repo.root, line.split(' ').at(-1)));
  }
}
