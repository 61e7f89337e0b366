import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../measure/statistics.js';
import { quiet } from '../workloads.js';

const FILES_IN_A_FOLDER = 100;
const EDITED_FILES = 10;
const REMOVALS = 3;
const ROUNDS = 5;
/** Git reads a file again for as long as it is no older than the index. */
const INDEX_CLOCK_MS = 1100;

const pathOf = (index) => `src/folder${Math.floor(index / FILES_IN_A_FOLDER)}/file${index}.js`;

function writeSource(root, index, value) {
  const path = join(root, pathOf(index));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `export const value${index} = ${JSON.stringify(value)};\n${'// filler\n'.repeat(40)}`);
}

async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

const medians = (rounds) =>
  Object.fromEntries(Object.keys(rounds[0]).map((figure) => [figure, median(rounds.map((round) => round[figure]))]));

/** Packed, as a clone is. No client stays attached, so that no scan runs beside what is timed. */
async function openLarge(open, files) {
  const session = await open([quiet('first')]);
  session.terminal.close();
  const { project, env } = session;
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 30 });
  const settings = { 'user.name': 'bench', 'user.email': 'bench@example.invalid', 'gc.auto': '0' };
  for (const setting of Object.entries(settings)) git(project, 'config', '--global', ...setting);
  for (let index = 0; index < files; index++) writeSource(project, index, 'committed');
  git(project, 'add', '.');
  git(project, 'commit', '--quiet', '-m', 'sources');
  git(project, 'gc', '--quiet');

  /** Makes a new checkout like one that has been in use for a while. */
  const age = async (path) => {
    await sleep(INDEX_CLOCK_MS);
    git(path, 'status');
    execFileSync('sync', ['--file-system', path]);
    return path;
  };
  await age(project);
  const addWorktree = async (name) => age(JSON.parse(await session.run(['new', name, '--json', '--', 'cat'])).worktree);
  return { session, git, age, addWorktree };
}

export const largeRemoval = {
  name: 'large-rm',
  title: 'Removing a worktree of a large repository',
  only: ['canopy'],
  once: true,
  onlyByName: true,
  figures: {
    files: ['files', ''],
    git: [`git worktree remove, median of ${REMOVALS}`, 'ms'],
    rm: [`canopy rm, median of ${REMOVALS}`, 'ms'],
  },
  targets: [{ figure: 'rm', atMost: 3, peer: 'canopy', of: 'git' }],
  async measure({ open, files }) {
    const { session, git, age, addWorktree } = await openLarge(open, files);
    const rounds = [];
    for (let round = 0; round < REMOVALS; round++) {
      const plain = join(session.home, `plain${round}`);
      git(session.project, 'worktree', 'add', '--quiet', plain);
      await age(plain);
      const gitMs = await timed(() => git(session.project, 'worktree', 'remove', plain));
      await addWorktree(`work${round}`);
      rounds.push({ git: gitMs, rm: await timed(() => session.run(['rm', `work${round}`])) });
    }
    return { files, ...medians(rounds) };
  },
};

export const largeActions = {
  name: 'large-actions',
  title: `Saving, rewinding and merging ${EDITED_FILES} edited files in a large repository`,
  only: ['canopy', 'baseline'],
  once: true,
  onlyByName: true,
  figures: {
    files: ['files', ''],
    checkpoint: [`checkpoint, median of ${ROUNDS}`, 'ms'],
    rewind: [`rewind, median of ${ROUNDS}`, 'ms'],
    merge: [`merge, median of ${ROUNDS}`, 'ms'],
  },
  targets: ['checkpoint', 'rewind', 'merge'].map((figure) => ({ figure, atMost: 1.5, peer: 'baseline' })),
  async measure({ open, files }) {
    const { session, addWorktree } = await openLarge(open, files);
    const worktree = await addWorktree('work');
    const edit = (value) => {
      for (let edited = 0; edited < EDITED_FILES; edited++)
        writeSource(worktree, Math.floor((edited * files) / EDITED_FILES), value);
    };
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      let id;
      edit(`kept ${round}`);
      const checkpoint = await timed(async () => {
        ({ id } = JSON.parse(await session.run(['checkpoint', 'work', '--json'])));
      });
      edit(`undone ${round}`);
      const rewind = await timed(() => session.run(['rewind', 'work', id]));
      const merge = await timed(() => session.run(['merge', 'work']));
      rounds.push({ checkpoint, rewind, merge });
    }
    return { files, ...medians(rounds) };
  },
};
