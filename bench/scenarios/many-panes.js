import { setTimeout as sleep } from 'node:timers/promises';
import { measureEcho } from '../measure/echo.js';
import { waitForFiles } from '../measure/files.js';
import { bytesRead, pssMegabytes } from '../measure/processes.js';
import { busy, filled, quiet, several } from '../workloads.js';

const FULL_SCROLLBACK = 10_000;
const SETTLE_MS = 5000;
/** The sidebar still has to learn how hidden panes are doing. The cells of one spinner would come to more. */
const SIDEBAR_KB_PER_SECOND = 1;

export const manyPanes = {
  name: 'many-panes',
  title: '120 panes, each with a full scrollback',
  only: ['canopy'],
  once: true,
  figures: {
    memory: ['memory of the host and its worker (PSS)', 'MB'],
    echo: ['key to echo, median', 'ms'],
    fewEcho: ['key to echo with 12 panes, median', 'ms'],
    hidden: ['extra sent to the client for 8 hidden spinners', 'kB/s'],
  },
  targets: [
    { figure: 'memory', atMost: 512 },
    { figure: 'echo', atMost: 2, peer: 'canopy', of: 'fewEcho' },
    { figure: 'hidden', atMost: SIDEBAR_KB_PER_SECOND },
  ],
  async measure({ open, directory, seconds }) {
    const full = (name, next) => filled(directory, name, FULL_SCROLLBACK, next);
    const openFull = async (panes) => {
      const session = await open([quiet('typing'), ...panes]);
      await waitForFiles(
        session,
        panes.map(({ name }) => name),
      );
      await session.terminal.settle(SETTLE_MS);
      return session;
    };
    const few = await openFull(several(11, 'full', full));
    const fewEcho = (await measureEcho(few, seconds)).median;
    few.close();

    const spinners = several(8, 'hidden', (name) => full(name, `read; ${busy(name).script}`));
    const session = await openFull([...several(111, 'full', full), ...spinners]);
    const echo = (await measureEcho(session, seconds)).median;
    const memory = pssMegabytes(session.processes().filter(({ pid }) => pid !== session.terminal.pid));
    return { memory, echo, fewEcho, hidden: await hiddenTraffic(session, spinners, seconds) };
  },
};

async function hiddenTraffic(session, spinners, seconds) {
  const { terminal } = session;
  const clientIntake = async () => {
    await terminal.settle(SETTLE_MS);
    const before = bytesRead(terminal.pid);
    await sleep(seconds * 1000);
    return (bytesRead(terminal.pid) - before) / 1000 / seconds;
  };
  const atRest = await clientIntake();
  for (const { name } of spinners) await session.run(['type', name, 'go', '--enter']);
  const spinning = await clientIntake();
  for (const { name } of spinners) {
    if (terminal.text.includes(`${name}:`)) throw new Error(`${name} is not hidden`);
    if (!(await session.run(['capture', name])).includes(' working')) throw new Error(`${name} is not spinning`);
  }
  return spinning - atRest;
}
