import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMeter } from '../measure/processes.js';
import { paneCommand, quiet, several } from '../workloads.js';

const WORKTREES = 20;
const FOLDERS = 100;
const FILES_EACH = 50;
const ROUNDS = 5;
const SETTLE_MS = 15_000;

const fileAt = (folder, file) => `src/folder${folder}/file${file}.js`;
const source = (value) => `export const value = ${JSON.stringify(value)};\n${'// filler\n'.repeat(40)}`;

function fillRepository({ project, env }) {
  for (let folder = 0; folder < FOLDERS; folder++) {
    mkdirSync(join(project, `src/folder${folder}`), { recursive: true });
    for (let file = 0; file < FILES_EACH; file++)
      writeFileSync(join(project, fileAt(folder, file)), source(fileAt(folder, file)));
  }
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid'];
  for (const args of [
    ['add', '.'],
    ['commit', '--quiet', '-m', 'fill'],
  ])
    execFileSync('git', [...identity, ...args], { cwd: project, env });
}

export const conflicts = {
  name: 'conflicts',
  title: `${WORKTREES} worktrees of a 5,000-file repository, each with uncommitted work`,
  only: ['canopy'],
  once: true,
  figures: {
    shown: [`a new conflict shows, worst of ${ROUNDS}`, 'ms'],
    cpu: ['CPU while nothing changes, with git', '%'],
  },
  targets: [
    { figure: 'shown', atMost: 5000 },
    { figure: 'cpu', atMost: 2 },
  ],
  async measure({ open, seconds }) {
    const session = await open([quiet('first')]);
    fillRepository(session);
    const paths = [];
    for (const [index, pane] of several(WORKTREES, 'tree', quiet).entries()) {
      const { worktree } = JSON.parse(await session.run(['new', pane.name, '--json', '--', ...paneCommand(pane)]));
      for (let file = 1; file <= 10; file++) writeFileSync(join(worktree, fileAt(index, file)), source(pane.name));
      paths.push(worktree);
    }
    const { terminal } = session;
    await terminal.settle(SETTLE_MS);

    let shown = 0;
    for (let round = 0; round < ROUNDS; round++) {
      // A file that the next worktree has edited.
      const contested = fileAt(round + 1, 1);
      const began = performance.now();
      writeFileSync(join(paths[round], contested), source('contested'));
      shown = Math.max(shown, (await terminal.shows('conflict')) - began);
      writeFileSync(join(paths[round], contested), source(contested));
      await terminal.until('no conflict', (screen) => !screen.includes('conflict'));
      await terminal.settle(2000);
    }

    const readMeter = startMeter(session);
    // Long enough to take in the slow poll of every worktree.
    await sleep(Math.max(seconds, 240) * 1000);
    return { shown, cpu: readMeter().cpu };
  },
};
