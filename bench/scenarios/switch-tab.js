import { waitForFiles } from '../measure/files.js';
import { timeSwitch } from '../measure/repaint.js';
import { medianOf } from '../measure/statistics.js';
import { filled, several } from '../workloads.js';

export const switchTab = {
  name: 'switch-tab',
  title: 'Switching between the first and last tab of 24 full panes',
  figures: { repaint: ['key to repaint, median of 20', 'ms'] },
  targets: [{ figure: 'repaint', atMost: 16 }],
  async measure({ open, directory }) {
    // Logs of different lengths, so that no two tabs share their text.
    const panes = several(24, 'full', (name) => filled(directory, name, 100 + 17 * Number(name.slice(-2))));
    const session = await open(panes);
    const { terminal, multiplexer } = session;
    await waitForFiles(
      session,
      panes.map(({ name }) => name),
    );
    await terminal.settle(2000);
    const repaint = await medianOf(20, (round) =>
      round % 2 === 0
        ? timeSwitch(terminal, multiplexer.keys.previousTab, panes.at(-1), panes)
        : timeSwitch(terminal, multiplexer.keys.nextTab, panes[0], panes),
    );
    return { repaint };
  },
};
