import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Liveness } from '../measure/liveness.js';
import { descriptors, processesOf, pssMegabytes } from '../measure/processes.js';
import { median } from '../measure/statistics.js';
import { PREFIX } from '../multiplexers/grid.js';
import { busy, paneCommand, quiet, several } from '../workloads.js';

const WATCH_MS = 3000;

export const soak = {
  name: 'soak',
  title: '8 busy panes, with review opened and panes created and closed throughout',
  only: ['canopy'],
  once: true,
  onlyByName: true,
  figures: {
    minutes: ['length', 'min'],
    rounds: ['reviews opened, and panes created and removed', ''],
    host: ['growth of the host and its worker (PSS)', '%'],
    client: ['growth of the client (PSS)', '%'],
    descriptors: ['descriptors leaked', ''],
    processes: ['processes leaked', ''],
  },
  targets: [
    { figure: 'host', atMost: 5 },
    { figure: 'client', atMost: 5 },
    { figure: 'descriptors', atMost: 0 },
    { figure: 'processes', atMost: 0 },
  ],
  async measure({ open, minutes }) {
    const panes = several(8, 'busy', busy);
    const session = await open(panes);
    const host = JSON.parse(await session.run(['status', '--json'])).pid;
    const samples = [];
    for (const end = performance.now() + minutes * 60_000; performance.now() < end || samples.length < 4; ) {
      await review(session, samples.length);
      await createAndRemove(session, quiet(`visitor${samples.length}`));
      await session.run(['focus', panes[0].name]);
      await watch(session.terminal, panes);
      samples.push(sample(session, host));
    }
    // The first quarter is the warm-up; the second is compared with the last.
    const quarter = Math.floor(samples.length / 4);
    const early = (key) => samples.slice(quarter, 2 * quarter).map((one) => one[key]);
    const late = (key) => samples.slice(-quarter).map((one) => one[key]);
    const growth = (key) => 100 * (median(late(key)) / median(early(key)) - 1);
    // By the lowest count, since a git run may be under way at any sample.
    const leaked = (key) => Math.min(...late(key)) - Math.min(...early(key));
    return {
      minutes,
      rounds: samples.length,
      host: growth('host'),
      client: growth('client'),
      descriptors: leaked('descriptors'),
      processes: leaked('processes'),
    };
  },
};

async function review({ terminal, project }, round) {
  const edit = `edited-in-round-${round}`;
  writeFileSync(join(project, 'notes.txt'), `${edit}\n`);
  terminal.type(`${PREFIX}r`);
  await terminal.shows(edit);
  terminal.type('q');
  await terminal.until('the review closed', (screen) => !screen.includes(edit));
}

async function createAndRemove(session, pane) {
  await session.run(['new', pane.name, '--', ...paneCommand(pane)]);
  await session.terminal.shows(pane.shows);
  await session.run(['rm', pane.name, '--force']);
}

async function watch(terminal, panes) {
  await terminal.replay();
  const liveness = new Liveness(panes);
  await sleep(WATCH_MS);
  const endedAt = performance.now();
  await terminal.replay((at) => liveness.observe(terminal.text, at));
  liveness.slowestRate(endedAt);
}

function sample(session, host) {
  const client = session.terminal.pid;
  return {
    host: pssMegabytes(session.processes().filter(({ pid }) => pid !== client)),
    client: pssMegabytes([{ pid: client }]),
    descriptors: descriptors(host) + descriptors(client),
    processes: processesOf(session.home).length,
  };
}
