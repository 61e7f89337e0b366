import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { paneCommand } from '../workloads.js';
import { groupsOf, inTabs } from './grid.js';

const TAB_MODE = '\x14';
/** Its defaults, without the two pop-ups that would cover the panes. */
const CONFIG = 'show_startup_tips false\nshow_release_notes false\n';
const BARS = `default_tab_template {
  pane size=1 borderless=true { plugin location="tab-bar"; }
  children
  pane size=1 borderless=true { plugin location="status-bar"; }
}`;

const block = (head, children) => `${head} {\n${children.join('\n')}\n}`;

function layout(panes) {
  const pane = (one) => {
    const [command, ...args] = paneCommand(one).map((word) => JSON.stringify(word));
    return block(`pane name="${one.name}" focus=${one === panes[0]} command=${command}`, [`args ${args.join(' ')}`]);
  };
  const rows = (tab) => groupsOf(Math.ceil(Math.sqrt(tab.length)), tab);
  const grid = (tab) => rows(tab).map((row) => block('pane split_direction="vertical"', row.map(pane)));
  return block('layout', [BARS, ...inTabs(panes).map((tab, index) => block(`tab focus=${index === 0}`, grid(tab)))]);
}

/** Returns the folder of its config. */
function configure({ home }) {
  const folder = join(home, '.config', 'zellij');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.kdl'), CONFIG);
  return folder;
}

export const zellij = {
  name: 'zellij',
  versionFlag: '--version',
  keys: {
    nextTab: { before: [TAB_MODE], key: 'l', after: ['\r'] },
    previousTab: { before: [TAB_MODE], key: 'h', after: ['\r'] },
  },
  // The status bar comes last, once its plugin is compiled; no measurement should overlap that.
  showsWhenLoaded: 'Ctrl +',
  attachArguments: ({ home }) => ['attach', basename(home)],

  startArguments(session) {
    configure(session);
    return [];
  },

  async start(session, panes) {
    const folder = configure(session);
    writeFileSync(join(folder, 'bench.kdl'), layout(panes));
    session.attach(['--session', basename(session.home), '--new-session-with-layout', join(folder, 'bench.kdl')]);
  },
};
