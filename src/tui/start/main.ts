// A small bundle, which the launcher runs without the command parser. It shows the panes, and then loads the rest.
import { isatty } from 'node:tty';
import { complain } from '../../client/complain.ts';
import { connectToHost } from '../../client/connect.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import { attach } from './attach.ts';
import { Departure } from './departure.ts';
import { firstFrame } from './first-frame.ts';

async function start(): Promise<void> {
  if (process.env.CANOPY_PANE && process.env.CANOPY_HOST === paths.socket) {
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
  const attachment = await attach(await connectToHost());
  const { host, terminal } = attachment;
  const departure = new Departure(host, terminal);
  const grid = firstFrame(attachment);
  terminal.enter();
  terminal.show(grid);
  // The build makes this import a `require`, so no key or resize is read before the app listens.
  await import('../run.ts').then(({ runTui }) => runTui(attachment, grid, departure)).catch(departure.crash);
}

start().catch((error) => {
  complain(messageOf(error));
  process.exit(1);
});
