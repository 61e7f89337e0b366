import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { diskMegabytes, temporaryFolders } from '../measure/disk.js';
import { quiet } from '../workloads.js';

/** Few enough for the sidebar to give their exact count. */
const LINES = 64;
const FILE_BYTES = 4 * 2 ** 20;
const WRITE_EVERY_MS = 50;

/** Random text, which git can hardly compress. */
const line = (bytes) => `${randomBytes(Math.floor(bytes * 0.75)).toString('base64')}\n`;

/** Under constant writing, each scan gives the sidebar a new count of lines. */
async function scansAMinute(terminal, grow, seconds) {
  const countIn = (screen) => /work +\+(\S+)/.exec(screen)?.[1];
  await terminal.until('the counts in the sidebar', countIn);
  const counts = new Set();
  const began = performance.now();
  while (performance.now() - began < seconds * 1000) {
    grow();
    await sleep(WRITE_EVERY_MS);
    await terminal.replay(() => counts.add(countIn(terminal.text)));
  }
  counts.delete(undefined);
  if (counts.size < 2) throw new Error(`the sidebar did not follow the file:\n${terminal.text.trimEnd()}`);
  return (counts.size * 60_000) / (performance.now() - began);
}

export const growingFile = {
  name: 'growing-file',
  title: 'Scanning a 4 MB file that grows all the time, as often as a client does in an hour',
  only: ['canopy'],
  once: true,
  onlyByName: true,
  figures: {
    hourly: ['scans that a client causes in an hour', ''],
    scans: ['scans made', ''],
    peak: ['growth of the disk, highest', 'MB'],
    growth: ['growth of the disk, at the end', 'MB'],
  },
  targets: [{ figure: 'growth', atMost: 10 }],
  async measure({ open, seconds, scanMinutes }) {
    const session = await open([quiet('first')]);
    const { home, terminal } = session;
    const { worktree } = JSON.parse(await session.run(['new', 'work', '--json', '--', 'cat']));
    const file = join(worktree, 'output.txt');
    const grow = () => appendFileSync(file, line(40));
    // The home has the git directory and the state folder in it.
    const used = () => diskMegabytes([home, ...temporaryFolders()]) - diskMegabytes([file]);
    await terminal.settle(1000);
    const atFirst = used();

    appendFileSync(file, Array.from({ length: LINES }, () => line(FILE_BYTES / LINES)).join(''));
    const rate = await scansAMinute(terminal, grow, seconds);
    const trees = new Set();
    let peak = 0;
    for (let round = 0; round < rate * scanMinutes; round++) {
      grow();
      trees.add(JSON.parse(await session.run(['diff', 'work', '--json'])).to);
      await terminal.replay();
      peak = Math.max(peak, used() - atFirst);
    }
    await terminal.settle(2000);
    const growth = used() - atFirst;
    return { hourly: 60 * rate, scans: trees.size, peak: Math.max(peak, growth), growth };
  },
};
