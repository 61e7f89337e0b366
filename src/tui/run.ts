import { keepHeapTidy } from '../runtime/heap.ts';
import type { App } from './core/app.ts';
import type { Grid } from './core/compositor/grid.ts';
import { InputQueue } from './core/input/input-queue.ts';
import { Tui } from './core/tui.ts';
import * as agents from './features/agents/index.ts';
import * as commands from './features/commands/index.ts';
import * as copy from './features/copy/index.ts';
import * as help from './features/help/index.ts';
import * as inbox from './features/inbox/index.ts';
import * as layout from './features/layout/index.ts';
import * as machines from './features/machines/index.ts';
import * as merge from './features/merge/index.ts';
import * as panes from './features/panes/index.ts';
import * as popup from './features/popup/index.ts';
import * as processes from './features/processes/index.ts';
import * as prompts from './features/prompts/index.ts';
import * as pullRequests from './features/pull-requests/index.ts';
import * as review from './features/review/index.ts';
import * as session from './features/session/index.ts';
import * as setup from './features/setup/index.ts';
import * as sidebar from './features/sidebar/index.ts';
import * as timeline from './features/timeline/index.ts';
import type { Attachment } from './start/attach.ts';
import type { Departure } from './start/departure.ts';

export { loadInk } from './core/compositor/ink-panels.ts';

const FEATURES = [
  session,
  agents,
  panes,
  layout,
  sidebar,
  copy,
  prompts,
  inbox,
  review,
  merge,
  pullRequests,
  setup,
  timeline,
  processes,
  help,
  commands,
  popup,
  machines,
];

/** While a window is dragged, programs hear only of the size at which it comes to rest. */
const RESIZE_REST_MS = 80;

function equip(app: App): void {
  const { host, terminal, machine, tui } = app;
  for (const feature of FEATURES) feature.register(app);
  app.checkHandlers();
  host.on('bell', () => machine.isOnScreen && terminal.write('\x07'));
  // Another machine's programs only offer text for the clipboard, which the machines feature handles.
  if (machine.remote) return;
  host.on('copy', ({ text, selections }) => {
    terminal.copy(text, selections);
    if (selections !== 'p') tui.copied = { text, from: machine };
  });
}

function followTerminal(tui: Tui): void {
  const { terminal } = tui;
  const input = new InputQueue(tui);
  terminal.on('input', (events) => input.push(events));
  terminal.on('abilities', () => tui.current.host.tell('client.colours', terminal.abilities.colours));
  let rest: NodeJS.Timeout | undefined;
  process.stdout.on('resize', () => {
    clearTimeout(rest);
    rest = setTimeout(() => {
      tui.tellSize();
      tui.display.repaint();
    }, RESIZE_REST_MS);
  });
}

/** Takes over from the first frame, which is `shown`. */
export function runTui(attachment: Attachment, shown: Grid, departure: Departure): void {
  const tui = new Tui(attachment, shown);
  tui.on('app', equip).on('leave', (message) => departure.leave(0, message));
  const app = tui.current.adopt(attachment.view);
  if (attachment.remote) tui.local.follow();
  for (const feature of [session, prompts, machines]) feature.start(tui);
  for (const notice of attachment.notices) tui.notices.add(notice);
  for (const text of tui.settings.keyWarnings) app.say(text, 'warning');
  for (const [pane, screen] of attachment.screens) app.screens.set(pane, screen);
  process.on('unhandledRejection', app.fail);
  followTerminal(tui);
  // As a frame, so that the features hear of the view. It draws the chrome.
  app.receive({ view: attachment.view, screens: [], confirm: false }, Buffer.alloc(0));
  keepHeapTidy(() => tui.typedAt);
}
