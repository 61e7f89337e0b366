import { existsSync, watch } from 'node:fs';
import type { MachineRecord } from '../../../client/machines/list.ts';
import { paths } from '../../../store/paths.ts';
import type { App } from '../../core/app.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import type { Tui } from '../../core/tui.ts';
import { holdCopies } from './clipboard.ts';
import { loadSsh } from './ssh.ts';

/** A file is written under another name first, so one change comes as several events. */
const SETTLE_MS = 100;

const isSame = (a: MachineRecord, b: MachineRecord | undefined) =>
  a.name === b?.name && a.destination === b.destination;

/** Keeps a connection to each machine that the user has added, also when one is added or removed meanwhile. */
export class Roster {
  private hasFolder = false;
  private timer: NodeJS.Timeout | undefined;
  private records: MachineRecord[] | undefined;

  constructor(private readonly tui: Tui) {}

  begin(): void {
    const { tui } = this;
    if (tui.current.remote) this.equip(tui.current);
    // The folder appears with the first machine. A command that ends in a pane changes the view, so nothing need poll.
    const follow = (app: App) => app.on('view', () => this.watchFolder()).on('shown', () => this.dropRemoved());
    follow(tui.app);
    tui.on('app', follow).on('settings', () => this.readSoon());
  }

  private watchFolder(): void {
    if (this.hasFolder || !existsSync(paths.sshMachines)) return;
    this.hasFolder = true;
    this.readSoon(0);
    try {
      watch(paths.sshMachines, { persistent: false }, () => this.readSoon()).on('error', () => {});
    } catch {
      // The system has no watch to spare. Reloading the config still reads the list.
    }
  }

  private readSoon(ms = SETTLE_MS): void {
    clearTimeout(this.timer);
    if (existsSync(paths.sshMachines)) this.timer = setTimeout(() => this.read().catch(this.tui.app.fail), ms);
  }

  private async read(): Promise<void> {
    const { tui } = this;
    const { listMachines, Machine } = await loadSsh();
    this.records = await listMachines((text) => tui.app.say(text, 'warning'));
    this.dropRemoved();
    for (const record of this.records) {
      if (tui.machines.some(({ remote }) => remote?.name === record.name)) continue;
      const remote = new Machine(record);
      this.equip(tui.add(remote.host, remote));
    }
    tui.display.redraw();
  }

  /** One that is on screen stays until the user has left it. */
  private dropRemoved(): void {
    const { machines } = this.tui;
    for (const machine of [...machines]) {
      const { remote } = machine;
      if (!remote || machine.isOnScreen || (this.records?.some((one) => isSame(one, remote.record)) ?? true)) continue;
      machines.splice(machines.indexOf(machine), 1);
      remote.close();
      // It may have been added again, with another address.
      this.readSoon();
    }
  }

  private equip(machine: KnownMachine): void {
    const { tui } = this;
    const { remote } = machine;
    let told: string | undefined;
    holdCopies(tui, machine);
    // A lost link shows in the sidebar and mends itself. What only the user can mend is also said, once.
    remote?.on('change', () => {
      const kind = remote.problem?.kind;
      const [hint] = tui.keymap.hints({ machines: '' });
      const cause = { login: 'needs you to log in', install: 'needs canopy installed', version: 'has another version' };
      if (kind !== told && (kind === 'login' || kind === 'install' || kind === 'version'))
        tui.app.say(`${remote.name} ${cause[kind]}.${hint ? ` ${hint[0]} lists the machines.` : ''}`, 'warning');
      told = kind;
    });
  }
}
