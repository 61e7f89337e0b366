// Random work, with the host killed in the middle of commands. The model is the last content written to each file.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { checkout } from '../support/repo.js';
import { collectGarbage } from './steps.js';

const SEEDS = process.env.MODEL_SEEDS?.split(',').map(Number) ?? [1, 2];
const STEPS = 30;
const IGNORED = '.env';
const KINDS = [
  'new',
  'edit',
  'edit',
  'edit',
  'commit',
  'checkpoint',
  'rewind',
  'merge',
  'merge',
  'rm',
  'restore',
  'restore',
];

const step = fc.record({
  kind: fc.constantFrom(...KINDS),
  choice: fc.nat(),
  flag: fc.boolean(),
  file: fc.constantFrom('README.md', 'a.txt', 'src/b.txt', IGNORED),
  /** How far through its git calls the command gets. */
  killAt: fc.option(fc.nat(99), { freq: 2 }),
});

/** Roughly how many times each command runs git. */
const GIT_CALLS = { new: 25, checkpoint: 22, rewind: 35, merge: 110, rm: 100, restore: 25 };

class World {
  /** By the worktree's name and file. */
  last = new Map();
  writes = 0;
  made = 0;
  kills = 0;

  constructor(canopy) {
    this.canopy = canopy;
    this.fuse = join(canopy.sandbox, 'fuse');
    canopy.repo.commit({ '.gitignore': `${IGNORED}\n` });
    // The git that burns the fuse down kills the host and its worker, and then runs on as an orphan would.
    canopy.install(
      'git',
      `if read -r left host 2>/dev/null < '${this.fuse}'; then
         if [ "$left" -gt 0 ]; then echo "$((left - 1)) $host" > '${this.fuse}'; else rm '${this.fuse}'; kill -9 "$host" "$PPID"; fi
       fi 2>/dev/null
       exec /usr/bin/git "$@"`,
    );
  }

  async command(args, killAt) {
    if (killAt === null) return this.canopy.attempt(args);
    const { pid } = await this.canopy.json(['status']);
    writeFileSync(this.fuse, `${Math.floor((GIT_CALLS[args[0]] * killAt) / 100)} ${pid}\n`);
    const outcome = await this.canopy.attempt(args);
    if (!existsSync(this.fuse)) this.kills += Number(await eventually(() => !isRunning(pid)));
    rmSync(this.fuse, { force: true });
    return outcome;
  }

  async take({ kind, choice, flag, file, killAt }) {
    const { canopy } = this;
    const among = (list) => list[choice % list.length];
    const target = among(await canopy.json(['worktrees']));
    const run = async (...args) => expect((await this.command(args, killAt)).stderr).not.toContain('went wrong');
    if (kind === 'restore') {
      const removed = among(await canopy.json(['worktrees', '--removed']));
      if (removed) return run('restore', removed.id);
    }
    if (kind === 'new' || !target) return run('new', `w${this.made++}`, '--', 'sleep', '600');

    const { name } = target;
    const files = checkout(target.path, canopy.repo.env);
    // Every command finds work that exists nowhere else.
    const content = `write ${++this.writes}\n`;
    files.write({ [file]: content });
    this.last.set(`${name} ${file}`, content);
    if (kind === 'commit') files.commit();
    if (kind === 'checkpoint') await run('checkpoint', name);
    if (kind === 'rewind') await run('rewind', name, among(await canopy.json(['checkpoints', name]))?.id ?? '1');
    if (kind === 'merge') await run('merge', name, ...(flag ? ['--squash', '--remove'] : []));
    if (kind === 'rm') await run('rm', name, ...(choice % 4 ? ['--force'] : []));
  }

  /** Looks only where a user could: in a worktree, once restored, in its checkpoints, and in the branches. */
  async expectNothingLost() {
    const { canopy } = this;
    await canopy.run(['stop']);
    collectGarbage(canopy.repo);
    for (const { id } of await canopy.json(['worktrees', '--removed'])) await canopy.run(['restore', id]);
    const worktrees = await canopy.json(['worktrees']);
    const commits = canopy.repo.git('rev-list', '--branches').split('\n');
    const lost = [];
    for (const [key, content] of this.last) {
      const [name, file] = key.split(' ');
      const path = join(worktrees.find((each) => each.name === name).path, file);
      if (existsSync(path) && readFileSync(path, 'utf8') === content) continue;
      const trees = [...(await canopy.json(['checkpoints', name])).map(({ tree }) => tree), ...commits];
      const input = trees.map((tree) => `${tree}:${file}\n`).join('');
      const { stdout } = spawnSync('git', ['--git-dir=.git/canopy', 'cat-file', '--batch'], {
        cwd: canopy.repo.root,
        env: canopy.repo.env,
        input,
      });
      if (!stdout.includes(content)) lost.push(`${key}: ${content}`);
    }
    expect(lost).toEqual([]);
    canopy.repo.git('fsck');
    // A merge lands whole or not at all, so the main checkout, where nobody works, is never left with changes.
    expect(canopy.repo.git('status', '--porcelain')).toBe('');
  }
}

test.for(SEEDS)(
  'nothing is lost, whenever the host is killed: seed %i',
  { timeout: 900_000 },
  async (seed, { canopy }) => {
    const world = new World(canopy);
    for (const each of fc.sample(step, { seed, numRuns: STEPS, unbiased: true })) await world.take(each);
    await world.expectNothingLost();
    expect(world.kills).toBeGreaterThan(0);
  },
);
