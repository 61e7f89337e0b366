import { waitForFiles } from '../measure/files.js';
import { median } from '../measure/statistics.js';
import { addPane } from '../multiplexers/canopy.js';
import { groupsOf } from '../multiplexers/grid.js';
import { newSession } from '../session.js';
import { filled, several } from '../workloads.js';
import { timeCommand } from './ls.js';

const FULL_SCROLLBACK = 10_000;

export const reboot = {
  name: 'reboot',
  title: 'The first `canopy ls` after a reboot, with 120 panes of 10,000 lines',
  only: ['canopy'],
  // Filling the panes is what takes the time, so the runs share them.
  once: true,
  figures: {
    ls: ['canopy ls, median', 'ms'],
    node: ['node -e 0, median', 'ms'],
    attach: ['attach instead, to the saved screens, median', 'ms'],
  },
  targets: [{ figure: 'ls', atMost: 5, peer: 'canopy', of: 'node' }],
  async measure({ multiplexer, directory, runs }) {
    const panes = several(120, 'full', (name) => filled(directory, name, FULL_SCROLLBACK));
    const names = panes.map(({ name }) => name);
    const session = newSession(multiplexer, directory);
    for (const some of groupsOf(3, panes)) await Promise.all(some.map((pane) => addPane(session, pane)));
    await waitForFiles(session, names);
    await session.run(['stop']);
    await session.ended();

    const rounds = [];
    for (let run = 0; run < runs; run++) {
      const node = median([1, 2, 3].map(() => timeCommand(session, 'node', '-e', '0')));
      const ls = timeCommand(session, multiplexer.command, 'ls');
      const listing = await session.run(['ls']);
      if (!names.every((name) => listing.includes(name))) throw new Error(`ls left out a pane:\n${listing}`);
      session.kill();
      const terminal = session.attach();
      const attach = (await terminal.shows(':ready', multiplexer.showsWhenLoaded)) - terminal.openedAt;
      session.kill();
      rounds.push({ node, ls, attach });
    }
    return Object.fromEntries(Object.keys(this.figures).map((name) => [name, median(rounds.map((one) => one[name]))]));
  },
};
