import { setTimeout as sleep } from 'node:timers/promises';
import { waitForFiles } from '../measure/files.js';
import { bigLog, prompt, shell } from '../workloads.js';

const LAST_FRAME_MS = 500;

export const cat = {
  name: 'cat',
  title: '`cat` of a 20 MB coloured log',
  figures: { time: ['Enter to the last line and prompt', 's'] },
  targets: [{ figure: 'time', atMost: 0.6, peer: 'tmux' }],
  async measure({ open, directory }) {
    const log = bigLog(directory);
    const session = await open([shell()]);
    const { terminal } = session;
    terminal.type(`${log.cat}; : >~/done`);
    await terminal.settle(1000);
    const began = terminal.type('\r');
    await waitForFiles(session, ['done']);
    await sleep(LAST_FRAME_MS);
    return { time: ((await terminal.shows(log.lastLine, prompt(2))) - began) / 1000 };
  },
};
