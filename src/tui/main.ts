// The client is a bundle of its own, which the launcher runs without the command parser.
import { isatty } from 'node:tty';
import { complain } from '../protocol/complain.ts';
import { connectToHost } from '../protocol/connect.ts';
import { paths } from '../store/paths.ts';
import { messageOf, Refusal } from '../store/refusal.ts';

async function attach(): Promise<never> {
  if (process.env.CANOPY_PANE && process.env.CANOPY_HOST === paths.socket) {
    throw new Refusal(
      'This terminal is a canopy pane already. Press the prefix (C-b unless you changed it) and then s to open another ' +
        'project, or d to detach. Commands such as "canopy new" do work here.',
    );
  }
  if (!isatty(0) || !isatty(1) || process.env.TERM === 'dumb') {
    throw new Refusal(
      'canopy needs a terminal. Over ssh, use "ssh -t"; from a script, use the commands in "canopy --help".',
    );
  }
  const [host, { runTui }] = await Promise.all([connectToHost(), import('./run.ts')]);
  return runTui(host);
}

attach().catch((error) => {
  complain(messageOf(error));
  process.exit(1);
});
