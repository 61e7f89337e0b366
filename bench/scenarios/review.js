import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pssMegabytes } from '../measure/processes.js';
import { median } from '../measure/statistics.js';
import { quiet } from '../workloads.js';

const FILES = 5000;
const LINES_IN_A_FILE = 200;
const OPENINGS = 5;
const KEY_GAP_MS = 250;
/** Each changes the screen. They cross files, go to both ends, and lay the diff out anew. */
const KEYS = [...'jjk]]]}}{\x04\x04\x15G\x15[g|j]}| j z]TT'];

const pathOf = (index) => `src/part${String(index % 50).padStart(2, '0')}/module${index}.ts`;

/** With `edited`, 50 lines in 10 hunks differ, which git counts as 100. */
const source = (index, edited) =>
  Array.from({ length: LINES_IN_A_FILE }, (_, line) => {
    const factor = edited && line % 20 < 5 ? 'editedRate' : 'rate';
    return `export const value${line} = (order: Order) => total(order, ${index}) * ${factor}; // step ${line}\n`;
  }).join('');

function writeSources(root, count, edited) {
  for (let made = 0; made < count; made++) {
    const index = Math.floor((made * FILES) / count);
    mkdirSync(dirname(join(root, pathOf(index))), { recursive: true });
    writeFileSync(join(root, pathOf(index)), source(index, edited));
  }
}

/** A new client opens a diff that the host has not listed before, several times over. The last is left in review. */
async function openReview(open, changedFiles) {
  const session = await open([quiet('first')]);
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: session.env, maxBuffer: 2 ** 30 });
  writeSources(session.project, FILES, false);
  git(session.project, 'add', '.');
  git(session.project, '-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', 'commit', '-m', 'sources');
  const { worktree } = JSON.parse(await session.run(['new', 'work', '--json', '--', 'cat']));
  writeSources(worktree, changedFiles, true);
  await session.run(['focus', 'work']);

  // Git's own copy of the files is kept apart, since canopy would not have to write objects that the repository has.
  const objects = join(session.home, 'objects');
  mkdirSync(objects);
  const env = {
    ...session.env,
    GIT_INDEX_FILE: join(session.home, 'index'),
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: join(session.project, '.git/objects'),
  };
  const apart = (...args) => execFileSync('git', args, { cwd: worktree, env, maxBuffer: 2 ** 30 });
  const treeOfFiles = () => {
    apart('add', '.');
    return apart('write-tree').toString().trim();
  };

  const rounds = [];
  for (let round = 0; round < OPENINGS; round++) {
    session.terminal.close();
    writeFileSync(join(worktree, pathOf(0)), `${source(0, true)}// round ${round}\n`);
    await session.run(['diff', 'work', '--json']);
    const to = treeOfFiles();
    const terminal = session.attach();
    await terminal.until('the counts in the sidebar', (screen) => /work +\+\d/.test(screen));
    await terminal.settle(changedFiles > 1000 ? 6000 : 3000);
    const began = performance.now();
    apart('diff', 'HEAD', to);
    const gitMs = performance.now() - began;
    terminal.type('\x02');
    await terminal.settle(KEY_GAP_MS);
    const typedAt = terminal.type('r');
    const firstMs = (await terminal.shows('editedRate', `0/${changedFiles} viewed`)) - typedAt;
    const checkedMs =
      (await terminal.until('the end of the scan', (screen) => !screen.includes('checking…'))) - typedAt;
    rounds.push({ gitMs, firstMs, checkedMs });
  }
  await session.terminal.settle(1000);
  const [gitDiff, first, checked] = ['gitMs', 'firstMs', 'checkedMs'].map((figure) =>
    median(rounds.map((round) => round[figure])),
  );
  return { session, gitDiff, first, checked, memory: pssMegabytes(session.processes()) };
}

export const review = {
  name: 'review',
  title: 'Reviewing 500 changed files and 50,000 changed lines in a repository of 5,000 files',
  only: ['canopy'],
  once: true,
  figures: {
    gitDiff: ['git diff of the same trees, median', 'ms'],
    allowed: ['3x that, plus 100 ms', 'ms'],
    first: [`key to first screen, median of ${OPENINGS}`, 'ms'],
    checked: ['key to the end of a new scan, median', 'ms'],
    key: ['key to repaint, median', 'ms'],
    slowestKey: [`key to repaint, slowest of ${KEYS.length}`, 'ms'],
  },
  targets: [
    { figure: 'first', atMost: 1, peer: 'canopy', of: 'allowed' },
    { figure: 'slowestKey', atMost: 33 },
  ],
  async measure({ open }) {
    const { session, gitDiff, first, checked } = await openReview(open, 500);
    const { terminal } = session;
    const repaints = [];
    for (const key of KEYS) {
      const before = terminal.text;
      const typedAt = terminal.type(key);
      repaints.push(
        (await terminal.until(`what ${JSON.stringify(key)} does`, (screen) => screen !== before)) - typedAt,
      );
      await terminal.settle(KEY_GAP_MS);
    }
    return {
      gitDiff,
      allowed: 3 * gitDiff + 100,
      first,
      checked,
      key: median(repaints),
      slowestKey: Math.max(...repaints),
    };
  },
};

export const reviewScale = {
  name: 'review-scale',
  title: 'Reviewing ten times the diff: 50,000 and 500,000 changed lines',
  only: ['canopy'],
  once: true,
  figures: {
    first: ['first screen, 500 files', 'ms'],
    firstOfTen: ['first screen, 5,000 files', 'ms'],
    memory: ['PSS, 500 files', 'MB'],
    memoryOfTen: ['PSS, 5,000 files', 'MB'],
  },
  targets: [
    { figure: 'firstOfTen', atMost: 10, peer: 'canopy', of: 'first' },
    { figure: 'memoryOfTen', atMost: 10, peer: 'canopy', of: 'memory' },
  ],
  async measure({ open }) {
    const { session, first, memory } = await openReview(open, 500);
    session.close();
    const ten = await openReview(open, 5000);
    return { first, memory, firstOfTen: ten.first, memoryOfTen: ten.memory };
  },
};
