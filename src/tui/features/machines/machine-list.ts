import type { Machine } from '../../../client/machines/machine.ts';
import type { OtherVersion } from '../../../client/machines/problem.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import { ask } from '../../widgets/ask.ts';
import { confirm } from '../../widgets/confirm.ts';
import { Dialog, type DialogView } from '../../widgets/dialog.ts';
import type { Line } from '../../widgets/line.tsx';
import { type Block, GAP, paragraph } from '../../widgets/stack.ts';
import { Table } from '../../widgets/table.ts';
import { forwardsOf } from './forwards.ts';
import { loadSsh, withTerminal } from './ssh.ts';

const COLS = 72;
const DETAIL_ROWS = 4;

/** Goes to a project, as `Tui.goTo` does. For a machine that is unreachable, it shows why and what can be done. */
export function openProject(app: App, machine: KnownMachine, directory: string, act?: (app: App) => Promise<unknown>) {
  return machine.isUnreachable ? app.open(new MachineList(app, machine)) : app.tui.goTo(machine, directory, act);
}

export function askForDirectory(app: App, machine: KnownMachine): void {
  if (machine.isUnreachable) return app.open(new MachineList(app, machine));
  const title = app.tui.machines.length > 1 ? `Directory on ${machine.name}` : 'Directory';
  const placeholder = machine.isOnScreen ? '' : 'absolute, or from your home there';
  ask(app, { title, value: '', placeholder }, (path) => app.tui.goTo(machine, path.trim() || '.'));
}

function stateCell({ remote, host }: KnownMachine): Line {
  if (host.isConnected) return [{ text: '● connected', tone: 'good' }];
  if (!remote?.problem) return [{ text: '◌ connecting', tone: 'muted' }];
  return [{ text: `✗ ${remote.problem.summary}${remote.retryAt === undefined ? ', trying' : ''}`, tone: 'warning' }];
}

function contentCell({ projects, isUnreachable, host }: KnownMachine): Line {
  if (!host.isConnected && projects.length === 0) return [];
  const panes = projects.reduce((sum, project) => sum + project.panes, 0);
  const text = `${counted(projects.length, 'project')}, ${counted(panes, 'pane')}`;
  return [{ text, tone: isUnreachable ? 'muted' : 'plain' }];
}

function detailOf({ remote }: KnownMachine): string {
  if (!remote) return 'This machine. "canopy machine add NAME" adds another.';
  if (remote.problem?.kind === 'login') return `Press l to answer ssh here. ${remote.problem.message}`;
  if (remote.problem) return remote.problem.message;
  const ports = forwardsOf(remote).map(({ listener, url }) => `Port ${listener.port} is at ${url}`);
  return [`ssh ${remote.record.destination} · canopy ${remote.greeting?.version ?? '…'}`, ...ports].join('\n');
}

/** Lists the machines, says what is wrong with one that is unreachable, and offers the remedy. */
export class MachineList extends Dialog {
  private readonly table = new Table<KnownMachine>(
    [{ cell: ({ name }) => [{ text: name, bold: true }], maxCols: 24 }, { cell: stateCell }, { cell: contentCell }],
    { id: ({ name }) => name },
  );

  constructor(app: App, chosen: KnownMachine) {
    super(app);
    const { machines } = app.tui;
    const first = chosen.isUnreachable ? chosen : (machines.find(({ isUnreachable }) => isUnreachable) ?? chosen);
    this.table.items = [...machines];
    this.table.selectWhere((machine) => machine === first);
  }

  protected render(): DialogView {
    const { table, app } = this;
    table.items = [...app.tui.machines];
    const machine = table.selected ?? app.machine;
    const lost = machine.isUnreachable && machine.remote;
    const problem = machine.remote?.problem;
    const mayInstall =
      problem?.kind === 'install' || (problem?.kind === 'version' && (problem as OtherVersion).isOlder);
    const list: Block = { height: () => table.items.length, leastRows: 2, draw: table.draw.bind(table) };
    return {
      title: 'Machines',
      cols: COLS,
      body: [list, GAP, paragraph(detailOf(machine), { tone: lost ? 'warning' : 'muted', rows: DETAIL_ROWS })],
      keys: [
        lost
          ? { keys: ['Enter'], does: problem?.kind === 'stopped' ? 'start it' : 'try now', run: () => this.retry(lost) }
          : { keys: ['Enter'], does: 'go there', run: () => this.goTo(machine) },
        lost && { keys: ['l'], does: 'log in', run: () => this.logIn(lost) },
        lost && mayInstall && { keys: ['i'], does: 'install this version', run: () => this.install(lost) },
        this.back(),
      ],
      focus: table,
    };
  }

  private goTo(machine: KnownMachine): unknown {
    this.close();
    if (machine.isOnScreen) return undefined;
    const root = machine.app?.view.project.root ?? machine.projects[0]?.root;
    return root ? this.app.tui.goTo(machine, root) : askForDirectory(this.app, machine);
  }

  /** The list shows how it goes. */
  private retry(machine: Machine): void {
    machine.retry().catch(() => {});
  }

  private async logIn(machine: Machine): Promise<void> {
    await withTerminal(this.app.tui, `Logging in to ${machine.name}.`, () => machine.retry(true));
  }

  private install(machine: Machine): void {
    const { app } = this;
    const { name, record } = machine;
    const text = `This copies this version of canopy into your home on ${name}, and restarts its host. Every pane runs on.`;
    confirm(app, { title: `Install on ${name}?`, text, verb: 'install' }, async () => {
      const { setUp } = await loadSsh();
      await withTerminal(app.tui, `Installing canopy on ${name}.`, async () => {
        await setUp(record, true);
        await machine.retry(true);
      });
    });
  }
}
