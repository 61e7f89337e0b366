import { pssMegabytes } from '../measure/processes.js';
import { median } from '../measure/statistics.js';
import { busy, quiet, several } from '../workloads.js';

const ROUNDS = 5;
/** A host that dies sooner than this after its start counts as crashing again and again, and the next one waits. */
const STEADY_MS = 3500;

export const restartHost = {
  name: 'restart-host',
  title: '`canopy restart-host`, and a killed host, with 12 panes of which 4 are busy',
  only: ['canopy'],
  figures: {
    restart: ['restart-host, median', 'ms'],
    crash: ['from kill -9 to the answer of canopy ls, median', 'ms'],
    memory: ['memory afterwards (PSS)', 'MB'],
  },
  targets: [
    { figure: 'restart', atMost: 1500 },
    { figure: 'crash', atMost: 2000 },
  ],
  async measure({ open }) {
    const session = await open([...several(8, 'quiet', quiet), ...several(4, 'busy', busy)]);
    const json = async (command) => JSON.parse(await session.run([command, '--json']));
    const pids = async () => (await json('ls')).map(({ pid }) => pid).join();
    const before = await pids();
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      await session.terminal.settle(STEADY_MS);
      const began = performance.now();
      const { pid } = await json('restart-host');
      const restart = performance.now() - began;
      await session.terminal.settle(STEADY_MS);
      const killedAt = performance.now();
      process.kill(pid, 'SIGKILL');
      const after = await pids();
      rounds.push({ restart, crash: performance.now() - killedAt });
      if (after !== before) throw new Error(`The panes had the pids ${before}, and now have ${after}.`);
    }
    await session.terminal.settle(STEADY_MS);
    const medianOf = (figure) => median(rounds.map((round) => round[figure]));
    return { restart: medianOf('restart'), crash: medianOf('crash'), memory: pssMegabytes(session.processes()) };
  },
};
