import { LOADED_ECHO_FIGURES, measureEcho } from '../measure/echo.js';
import { flooding, quiet, several } from '../workloads.js';

export const floodEcho = {
  name: 'flood-echo',
  title: 'Key to echo while 3 panes flood',
  figures: LOADED_ECHO_FIGURES,
  targets: [
    { figure: 'median', atMost: 1, peer: 'tmux' },
    { figure: 'traffic', atMost: 0.05, peer: 'tmux' },
  ],
  async measure({ open, seconds, directory }) {
    const panes = several(3, 'flood', (name) => flooding(directory, name));
    return measureEcho(await open([quiet('typing'), ...panes]), seconds, panes);
  },
};
