import { setTimeout as sleep } from 'node:timers/promises';
import { waitForFiles } from '../measure/files.js';
import { medianOf } from '../measure/statistics.js';
import { bigLog, prompt, shell } from '../workloads.js';

const LAST_FRAME_MS = 500;

export const cat = {
  name: 'cat',
  title: '`cat` of a 20 MB coloured log',
  figures: { time: ['Enter to the last line and prompt, median of 3', 's'] },
  targets: [{ figure: 'time', atMost: 1, peer: 'tmux' }],
  async measure({ open, directory }) {
    const log = bigLog(directory);
    const session = await open([shell()]);
    const { terminal } = session;
    const ms = await medianOf(3, async (round) => {
      terminal.type(`${log.cat}; : >~/cat${round}`);
      await terminal.settle(500);
      const began = terminal.type('\r');
      await waitForFiles(session, [`cat${round}`]);
      await sleep(LAST_FRAME_MS);
      return (await terminal.shows(log.lastLine, prompt(round + 2))) - began;
    });
    return { time: ms / 1000 };
  },
};
