import { setTimeout as sleep } from 'node:timers/promises';
import { Liveness } from '../measure/liveness.js';
import { startMeter } from '../measure/processes.js';
import { bigLog, prompt, shell } from '../workloads.js';

export const slowLink = {
  name: 'slow-link',
  title: "The log floods a 1 Mbit/s link that has ssh's 2 MB of buffer",
  once: true,
  figures: {
    recovery: ['Ctrl+C to the prompt', 's'],
    traffic: ['bytes to the terminal', 'kB/s'],
  },
  targets: [{ figure: 'recovery', atMost: 0.5 }],
  async measure({ open, directory, seconds }) {
    const log = bigLog(directory);
    const session = await open([shell()]);
    const { terminal } = session;
    await terminal.settle(500);
    terminal.slowTo(1e6);
    terminal.type(`while ${log.cat}; do :; done\r`);
    const liveness = new Liveness([{ name: 'log' }]);
    const readMeter = startMeter(session);
    await sleep(seconds * 1000);
    const { traffic } = readMeter();
    await terminal.replay((at) => liveness.observe(terminal.text, at));
    liveness.slowestRate(performance.now());
    const interruptedAt = terminal.type('\x03');
    return { recovery: ((await terminal.shows(prompt(2))) - interruptedAt) / 1000, traffic };
  },
};
