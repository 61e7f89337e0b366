// A scenario is a record: `name`, `title`, `figures` (key: [label, unit]), `targets` (see report.js), and
// `measure({open, directory, seconds})`, which is run for each multiplexer (or those in `only`) and returns
// the figures. One that is too long to repeat has `once`. To add one, write its file and list it here.
import { agents } from './agents.js';
import { busyEcho } from './busy-echo.js';
import { cat } from './cat.js';
import { conflicts } from './conflicts.js';
import { dialogs } from './dialogs.js';
import { floodEcho } from './flood-echo.js';
import { growingFile } from './growing-file.js';
import { idle } from './idle.js';
import { largeActions, largeRemoval } from './large-repository.js';
import { ls } from './ls.js';
import { manyMachines, remoteProject } from './machines.js';
import { manyPanes } from './many-panes.js';
import { quietEcho } from './quiet-echo.js';
import { reboot } from './reboot.js';
import { restartHost } from './restart-host.js';
import { review, reviewScale } from './review.js';
import { slowLink } from './slow-link.js';
import { soak } from './soak.js';
import { start } from './start.js';
import { switchProject } from './switch-project.js';
import { switchTab } from './switch-tab.js';

export const SCENARIOS = [
  quietEcho,
  busyEcho,
  agents,
  floodEcho,
  cat,
  slowLink,
  idle,
  start,
  reboot,
  ls,
  restartHost,
  switchTab,
  switchProject,
  dialogs,
  conflicts,
  review,
  reviewScale,
  manyPanes,
  remoteProject,
  manyMachines,
  soak,
  growingFile,
  largeRemoval,
  largeActions,
];
