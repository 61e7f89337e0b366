import { LOADED_ECHO_FIGURES, measureEcho } from '../measure/echo.js';
import { busy, quiet, several } from '../workloads.js';

export const busyEcho = {
  name: 'busy-echo',
  title: 'Key to echo while 8 panes each redraw a spinner 20 times and print 4 lines a second',
  figures: LOADED_ECHO_FIGURES,
  targets: [
    { figure: 'p95', atMost: 0.15, peer: 'zellij' },
    { figure: 'traffic', atMost: 0.75, peer: 'tmux' },
    { figure: 'cpu', atMost: 1, peer: 'zellij' },
  ],
  async measure({ open, seconds }) {
    const panes = several(8, 'busy', busy);
    return measureEcho(await open([quiet('typing'), ...panes]), seconds, panes);
  },
};
