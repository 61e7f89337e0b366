import { execFileSync } from 'node:child_process';
import { median } from '../measure/statistics.js';
import { quiet, several } from '../workloads.js';

const ROUNDS = 15;

export function timeCommand({ project, env }, command, ...args) {
  const began = performance.now();
  execFileSync(command, args, { cwd: project, env });
  return performance.now() - began;
}

export const ls = {
  name: 'ls',
  title: '`canopy ls` with 12 panes',
  only: ['canopy'],
  figures: { ls: ['canopy ls, median', 'ms'], node: ['node -e 0, median', 'ms'] },
  targets: [{ figure: 'ls', atMost: 3, peer: 'canopy', of: 'node' }],
  async measure({ open }) {
    const panes = several(12, 'quiet', quiet);
    const session = await open(panes);
    await session.terminal.settle(1000);
    const listing = await session.run(['ls']);
    if (!panes.every(({ name }) => listing.includes(name))) throw new Error(`ls left out a pane:\n${listing}`);
    // In turns, so that both meet the same load.
    const rounds = Array.from({ length: ROUNDS }, () => [
      timeCommand(session, session.multiplexer.command, 'ls'),
      timeCommand(session, 'node', '-e', '0'),
    ]);
    return { ls: median(rounds.map(([ms]) => ms)), node: median(rounds.map(([, ms]) => ms)) };
  },
};
