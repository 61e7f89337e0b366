import { constants } from 'node:os';
import type { HostClient } from '../../client/host-client.ts';
import { messageOf } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import type { Terminal } from '../core/terminal/terminal.ts';

/** Restores the terminal and exits. If several causes arise, the first is reported. */
export class Departure {
  private begun = false;

  constructor(
    host: HostClient,
    private readonly terminal: Terminal,
  ) {
    const { keyboard } = terminal;
    host.on('goodbye', ({ text }) => this.leave(0, text));
    const wentAway = `The host went away. Run "canopy" to start it again; its log is ${paths.log}.`;
    void host.closed.then((reason) => this.leave(1, `canopy: ${reason?.message ?? wentAway}`));
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const) {
      process.on(signal, () =>
        this.leave(128 + constants.signals[signal], `Detached by ${signal}. Panes keep running.`),
      );
    }
    for (const stream of [keyboard, process.stdout, process.stderr]) stream.on('error', () => this.leave(1, ''));
    keyboard.on('end', () => this.leave(1, ''));
    process.on('uncaughtException', this.crash);
  }

  leave(code: number, message: string): void {
    if (this.begun) return;
    this.begun = true;
    void this.terminal.leave().finally(() => {
      if (message) (code === 1 ? process.stderr : process.stdout).write(`${message}\n`);
      process.exit(code);
    });
  }

  readonly crash = (error: unknown): void =>
    this.leave(1, `canopy: The client failed (${messageOf(error)}). Panes keep running; run "canopy" again.`);
}
