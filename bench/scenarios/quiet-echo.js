import { ECHO_FIGURES, measureEcho } from '../measure/echo.js';
import { quiet, several } from '../workloads.js';

export const quietEcho = {
  name: 'quiet-echo',
  title: 'Key to echo, 4 quiet panes',
  figures: ECHO_FIGURES,
  targets: [
    { figure: 'p95', atMost: 0.15, peer: 'zellij' },
    { figure: 'cpu', atMost: 1, peer: 'zellij' },
  ],
  measure: async ({ open, seconds }) => measureEcho(await open(several(4, 'quiet', quiet)), seconds),
};
