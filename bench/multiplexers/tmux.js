import { COLUMNS, ROWS } from '../terminal/terminal.js';
import { paneCommand } from '../workloads.js';
import { inTabs, PREFIX_KEYS } from './grid.js';

// The socket lives in the session's home, never beside the user's own server.
const socket = ({ home }) => ['-S', `${home}/tmux.socket`];

export const tmux = {
  name: 'tmux',
  versionFlag: '-V',
  keys: PREFIX_KEYS,
  attachArguments: (session) => [...socket(session), 'attach'],
  startArguments: socket,

  async start(session, panes) {
    const run = (...args) => session.run([...socket(session), ...args]);
    const newSession = ['new-session', '-d', '-x', `${COLUMNS}`, '-y', `${ROWS - 1}`];
    for (const [index, [first, ...others]] of inTabs(panes).entries()) {
      await run(...(index === 0 ? newSession : ['new-window']), ...paneCommand(first));
      for (const pane of others) await run('split-window', ...paneCommand(pane), ';', 'select-layout', 'tiled');
    }
    await run('select-window', '-t', ':0', ';', 'select-pane', '-t', ':0.0');
    session.attach();
  },
};
