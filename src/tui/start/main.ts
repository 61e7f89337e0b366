// A small bundle, which the launcher runs without the command parser. It shows the panes, and then loads the rest.
import { isatty } from 'node:tty';
import { complain } from '../../client/complain.ts';
import { connectToHost } from '../../client/connect.ts';
import { isInPane } from '../../client/in-pane.ts';
import type { Machine } from '../../client/machines/machine.ts';
import { takeTarget } from '../../client/machines/target.ts';
import { inside } from '../../layout/rect.ts';
import { paneIdOf } from '../../layout/tree.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { paneFrame } from '../core/chrome/frame-look.ts';
import { drawPaneContent } from '../core/chrome/pane-content.ts';
import { drawBorder } from '../core/compositor/border.ts';
import { Grid } from '../core/compositor/grid.ts';
import { adoptTheme, readTheme, styleOf } from '../widgets/theme.ts';
import type { Attachment } from './attach.ts';
import { attach } from './attach.ts';
import { Departure } from './departure.ts';

/** Draws the panes in their borders, which need no layout and so can be shown before Ink is loaded. */
function firstFrame({ terminal, view, screens, remote }: Attachment): Grid {
  const grid = new Grid(terminal.size);
  grid.webLinksOnly = remote !== undefined;
  readTheme();
  adoptTheme(terminal.abilities);
  for (const { surface, rect } of view.tiles) {
    const pane = view.panes.find(({ id }) => id === paneIdOf(surface));
    const screen = pane && screens.get(pane.id);
    if (!screen) continue;
    const { tone, border, focused } = paneFrame(pane, view, surface === view.focused);
    drawBorder(grid, rect, styleOf(tone), border);
    drawPaneContent(grid, inside(rect), screen, focused && pane.state !== 'exited');
  }
  return grid;
}

let app: Promise<typeof import('../run.ts')> | undefined;
const loadApp = () => (app ??= import('../run.ts'));

/** If a host has to start first, the client says so, and spends the wait on loading the rest of itself. */
async function attachToHost(remote: Machine | undefined): Promise<Attachment> {
  let isAnnounced = false;
  const whileStarting = () => {
    isAnnounced = true;
    process.stdout.write('Starting up...');
    // A failure is reported later, when the app is needed.
    loadApp()
      .then(({ loadInk }) => loadInk())
      .catch(() => {});
  };
  try {
    return await attach(await connectToHost(Infinity, whileStarting), remote);
  } finally {
    if (isAnnounced) process.stdout.write('\r\x1b[K');
  }
}

async function start(): Promise<void> {
  if (isInPane()) {
    throw new UserError(
      'This terminal is a canopy pane already. Press the prefix (C-b unless you changed it) and then s to open another ' +
        'project, or d to detach. Commands such as "canopy new" do work here.',
    );
  }
  if (!isatty(0) || !isatty(1) || process.env.TERM === 'dumb') {
    throw new UserError(
      'canopy needs a terminal. Over ssh, use "ssh -t"; from a script, use the commands in "canopy --help".',
    );
  }
  const { target } = takeTarget(process.argv.slice(2));
  // This comes first, as ssh may have questions for the user.
  const remote = target && (await (await import('../../client/machines/index.ts')).connectToMachine(target));
  const attachment = await attachToHost(remote);
  const { local, terminal } = attachment;
  const departure = new Departure(local, terminal);
  const grid = firstFrame(attachment);
  terminal.enter();
  terminal.show(grid);
  // The build makes the app's import a `require`, so no key or resize is read before the app listens.
  await loadApp()
    .then(({ runTui }) => runTui(attachment, grid, departure))
    .catch(departure.crash);
}

start().catch((error) => {
  complain(messageOf(error));
  process.exit(1);
});
