import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { attachWith, ROUND_TRIP_MS, startMachine } from '../machines.js';
import { measureEcho } from '../measure/echo.js';
import { pssMegabytes } from '../measure/processes.js';
import { addPane } from '../multiplexers/canopy.js';
import { busy, paneCommand, quiet, several } from '../workloads.js';
import { timeKeys } from './dialogs.js';

const PREFIX = '\x02';
const [UP, DOWN, PAGE_DOWN] = ['\x1b[A', '\x1b[B', '\x1b[6~'];
/** As in the scenario `dialogs`. */
const MOVES = [
  ['w', 'SIDEBAR', ['G', 'g', 'G', 'g', '/', 'w', '\r']],
  [':', '─ Commands', [DOWN, DOWN, UP, ...'split']],
  ['a', 'New agent', [...'fix', '\t', '\t', ...'it']],
  ['r', 'REVIEW', [PAGE_DOWN, PAGE_DOWN, '}', '}', '}', 'G', '{', 'g', '\x04']],
];
const REVIEWED_FILES = 8;
const PANES_EACH = 20;

export const remoteProject = {
  name: 'remote-project',
  title: `Another machine, over ssh with a round trip of ${ROUND_TRIP_MS} ms`,
  only: ['canopy'],
  figures: {
    roundTrip: ['round trip of plain ssh, median', 'ms'],
    echo: ['key to echo above that, median', 'ms'],
    echo95: ['key to echo above that, 95th percentile', 'ms'],
    moves: ['slowest key in sidebar, dialogs and review', 'ms'],
    traffic: ['sent off screen, with 8 busy panes', 'kB/s'],
  },
  targets: [
    { figure: 'echo', atMost: 5 },
    { figure: 'moves', atMost: 0.5, peer: 'canopy', of: 'roundTrip' },
    { figure: 'traffic', atMost: 1 },
  ],
  async measure({ open, directory, seconds }) {
    const laptop = await open([quiet('home')]);
    const box = await startMachine(laptop, directory, 'box');
    const work = quiet('work');
    const { worktree } = JSON.parse(await box.run(['new', work.name, '--json', '--', ...paneCommand(work)]));
    for (const file of several(REVIEWED_FILES, 'notes', String))
      writeFileSync(join(worktree, file), Array.from({ length: 300 }, (_, n) => `line ${n} of ${file}\n`).join(''));
    const roundTrip = await box.roundTripMs();
    const terminal = await attachWith(laptop, [box]);
    terminal.type(`${PREFIX}sbox:\r`);
    await terminal.shows(work.shows, '@box');
    const { median, p95 } = await measureEcho(laptop, seconds);
    const times = [];
    for (const dialog of MOVES) times.push(...(await timeKeys(terminal, dialog)));

    terminal.type(`${PREFIX}slocal:\r`);
    await terminal.shows('home:ready');
    for (const pane of several(8, 'busy', busy)) await addPane(box, pane);
    await terminal.settle(2000);
    const before = box.link.bytesDown;
    await terminal.settle(seconds * 1000);
    return {
      roundTrip,
      echo: median - roundTrip,
      echo95: p95 - roundTrip,
      moves: Math.max(...times.map(({ ms }) => ms)),
      traffic: (box.link.bytesDown - before) / 1000 / seconds,
    };
  },
};

/** Starts an agent that shows an input box, and returns the function that has it ask a question. */
async function startAsker(box) {
  const pipe = join(box.home, 'ask');
  execFileSync('mkfifo', [pipe]);
  const rule = '─'.repeat(40);
  const script = `stty raw -echo; printf '${rule}\\r\\n> \\r\\n${rule}\\e[2;3H'; : <${pipe}
    printf '\\e[H\\e[J\\e[?25l${rule}\\r\\nRun this command?\\r\\n  make\\r\\n❯ 1. Yes\\r\\n  2. No'; exec cat`;
  mkdirSync(join(box.home, '.config/canopy'), { recursive: true });
  const config = `[agents.asker]\ncommand = ${JSON.stringify(paneCommand({ script }))}\n`;
  writeFileSync(join(box.home, '.config/canopy/config.toml'), config);
  await box.run(['new', 'asker', '--no-worktree', '--agent', 'asker']);
  return () => writeFile(pipe, '');
}

export const manyMachines = {
  name: 'many-machines',
  title: `Machines of ${PANES_EACH} panes each, over ssh with a round trip of ${ROUND_TRIP_MS} ms`,
  only: ['canopy'],
  figures: {
    machines: ['machines', ''],
    client: ['memory of the client (PSS)', 'MB'],
    withSsh: ['the same, with its ssh processes', 'MB'],
    waiting: ['a question drawn to its showing, slowest', 's'],
  },
  targets: [
    { figure: 'withSsh', atMost: 150 },
    { figure: 'waiting', atMost: 1 },
  ],
  async measure({ open, directory, machines }) {
    const laptop = await open([quiet('home')]);
    const boxes = [];
    for (const name of several(machines, 'box', String)) {
      const box = await startMachine(laptop, directory, name);
      box.ask = await startAsker(box);
      for (const pane of several(PANES_EACH - 1, 'pane', quiet)) await addPane(box, pane);
      boxes.push(box);
    }
    const terminal = await attachWith(laptop, boxes);
    // Each machine is shown once, as that is when the client takes the most memory for it.
    for (const { name } of boxes) {
      terminal.type(`${PREFIX}s${name}:\r`);
      await terminal.shows(`@${name}`);
    }
    terminal.type(`${PREFIX}slocal:\r`);
    await terminal.shows('home:ready');
    await terminal.settle(3000);
    const delays = [];
    for (const box of boxes) {
      const askedAt = performance.now();
      await box.ask();
      const waits = new RegExp(`${box.name}:project +◆`);
      delays.push((await terminal.until(`${box.name} waiting`, (screen) => waits.test(screen))) - askedAt);
    }
    const children = execFileSync('ps', ['-o', 'pid=', '--ppid', `${terminal.pid}`], { encoding: 'utf8' });
    const pids = [terminal.pid, ...children.trim().split(/\s+/)].map((pid) => ({ pid }));
    return {
      machines,
      client: pssMegabytes(pids.slice(0, 1)),
      withSsh: pssMegabytes(pids),
      waiting: Math.max(...delays) / 1000,
    };
  },
};
