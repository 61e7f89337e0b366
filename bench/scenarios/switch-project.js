import { timeSwitch } from '../measure/repaint.js';
import { medianOf } from '../measure/statistics.js';
import { addPane } from '../multiplexers/canopy.js';
import { PREFIX } from '../multiplexers/grid.js';
import { filled, several } from '../workloads.js';

export const switchProject = {
  name: 'switch-project',
  title: 'Switching between two projects of 4 full panes',
  only: ['canopy'],
  figures: { repaint: ['Enter in the switcher to repaint, median of 20', 'ms'] },
  targets: [{ figure: 'repaint', atMost: 16 }],
  async measure({ open, directory }) {
    const home = several(4, 'home', (name) => filled(directory, name, 100));
    const away = several(4, 'away', (name) => filled(directory, name, 333));
    const session = await open(home);
    const second = session.addRepository('second');
    for (const pane of away) await addPane(session, pane, second);
    await session.terminal.settle(2000);
    const repaint = await medianOf(20, (round) => {
      const [project, [pane]] = round % 2 === 0 ? ['second', away] : ['project', home];
      return timeSwitch(session.terminal, { before: [PREFIX, 's', project], key: '\r' }, pane, [...home, ...away]);
    });
    return { repaint };
  },
};
