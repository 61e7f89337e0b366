import { setTimeout as sleep } from 'node:timers/promises';
import { pssMegabytes, startMeter } from '../measure/processes.js';
import { median, medianOf } from '../measure/statistics.js';
import { filled, several } from '../workloads.js';

const SETTLE_MS = 12_000;
const DETACHED_MS = 300;

export const idle = {
  name: 'idle',
  title: '12 idle panes of 2,000 lines each',
  figures: {
    memory: ['memory (PSS)', 'MB'],
    cpu: ['CPU', '%'],
    attach: ['first frame on attach, median of 3', 'ms'],
    whole: ['attach with the sidebar or bars drawn, median of 3', 'ms'],
  },
  targets: [
    { figure: 'memory', atMost: 0.8, peer: 'zellij' },
    { figure: 'cpu', atMost: 0.2 },
    { figure: 'whole', atMost: 1, peer: 'zellij' },
  ],
  async measure({ open, directory, seconds }) {
    const panes = several(12, 'idle', (name) => filled(directory, name, 2000));
    const everyPane = panes.map(({ shows }) => shows);
    const session = await open(panes);
    await session.terminal.shows(...everyPane);
    await session.terminal.settle(SETTLE_MS);
    const readMeter = startMeter(session);
    await sleep(seconds * 1000);
    const { cpu } = readMeter();
    const memory = pssMegabytes(session.processes());

    const wholes = [];
    const attach = await medianOf(3, async () => {
      session.terminal.close();
      await sleep(DETACHED_MS);
      const terminal = session.attach();
      const first = await terminal.shows(...everyPane);
      wholes.push((await terminal.shows(session.multiplexer.showsWhenLoaded ?? '')) - terminal.openedAt);
      return first - terminal.openedAt;
    });
    return { memory, cpu, attach, whole: median(wholes) };
  },
};
