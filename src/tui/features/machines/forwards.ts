// Ports of other machines that the user has brought to localhost. They last until the client leaves.
import type { Forward } from '../../../client/machines/forward.ts';
import type { Machine } from '../../../client/machines/machine.ts';
import type { MachineProblem } from '../../../client/machines/problem.ts';
import type { Listener } from '../../../protocol/processes.ts';
import type { PaneView } from '../../../protocol/view.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import type { Tui } from '../../core/tui.ts';
import { pick } from '../../widgets/picker.ts';
import { loadSsh, withTerminal } from './ssh.ts';

const RETRY_MS = 3000;

/** One port. It is opened again after a lost link, at the same address, so that the browser's tab goes on working. */
class KeptForward {
  private forward: Forward | undefined;
  private stopped = false;

  constructor(
    private readonly tui: Tui,
    readonly machine: Machine,
    readonly listener: Listener,
  ) {}

  get url(): string {
    return this.forward?.url ?? 'connecting…';
  }

  async open(ask = false): Promise<void> {
    const { forwardPort } = await loadSsh();
    const forward = await forwardPort(this.machine.record, this.listener, { ask, localPort: this.forward?.localPort });
    this.forward = forward;
    if (this.stopped) return forward.close();
    void forward.ended.then(() => {
      if (this.stopped) return;
      forward.close();
      this.reopenSoon();
    });
  }

  stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    forwards.delete(this);
    this.forward?.close();
  }

  private reopenSoon(): void {
    const { machine, tui } = this;
    const reopen = () => {
      if (this.stopped) return;
      if (machine.state !== 'connected') return void machine.once('change', reopen);
      this.open().catch((error) => {
        if ((error as MachineProblem).kind === 'link') return this.reopenSoon();
        forwards.delete(this);
        tui.app.say(`${this.url} no longer leads to ${machine.name}. ${messageOf(error)}`, 'warning');
      });
    };
    setTimeout(reopen, RETRY_MS);
  }
}

const forwards = new Set<KeptForward>();

export const forwardsOf = (machine: Machine | undefined): KeptForward[] =>
  [...forwards].filter((forward) => forward.machine === machine);

async function start(tui: Tui, machine: Machine, listener: Listener): Promise<void> {
  const forward = new KeptForward(tui, machine, listener);
  forwards.add(forward);
  void machine.host.closed.then(() => forward.stop());
  try {
    await forward.open().catch((error) => {
      if ((error as MachineProblem).kind !== 'login') throw error;
      return withTerminal(tui, `Logging in to ${machine.name} for port ${listener.port}.`, () => forward.open(true));
    });
    tui.app.say(`Port ${listener.port} of ${machine.name} is at ${forward.url}`, 'good');
  } catch (error) {
    forward.stop();
    tui.app.fail(error);
  }
}

/** Forwards the pane's port at once if it has one. If it has several, or it is forwarded already, the user chooses. */
export async function forwardPanePort(app: App, pane: PaneView, wanted: string | undefined): Promise<void> {
  const { remote } = app.machine;
  if (!remote) throw new UserError(`${pane.name} is on this machine, so its ports are at localhost already.`);
  const found = await app.host.request('process.list', { pane: pane.id });
  const all = found.flatMap(({ processes }) => processes.flatMap(({ ports }) => ports));
  const listeners = wanted
    ? [all.find(({ port }) => port === Number(wanted)) ?? { port: Number(wanted), address: 'localhost' }]
    : [...new Map(all.map((listener) => [listener.port, listener])).values()];
  const [only] = listeners;
  if (!only) throw new UserError(`Nothing in ${pane.name} listens on a port.`);
  const openFor = ({ port }: Listener) => forwardsOf(remote).find(({ listener }) => listener.port === port);
  // Keys do not wait for the login.
  if (listeners.length === 1 && !openFor(only)) return void start(app.tui, remote, only);
  const items = listeners.map((listener) => {
    const open = openFor(listener);
    const stop = () => {
      open?.stop();
      app.say(`Port ${listener.port} of ${remote.name} is no longer forwarded.`);
    };
    const label = `${listener.port}`;
    return open
      ? { label, detail: open.url, aside: 'stop', choose: stop }
      : { label, aside: 'forward', choose: () => void start(app.tui, remote, listener) };
  });
  pick(app, { title: `Ports of ${pane.name} on ${remote.name}`, items });
}
