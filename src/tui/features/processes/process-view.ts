import type { Size } from '../../../layout/rect.ts';
import type { Listener, PaneProcesses } from '../../../protocol/processes.ts';
import { commandInTree, nameProcess, tunnelCommand } from '../../../text/reports.ts';
import { byteSize } from '../../../text/words.ts';
import { confirm } from '../../widgets/confirm.ts';
import { contentCols, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Line, SPACER } from '../../widgets/line.tsx';
import { hasWords } from '../../widgets/list-model.ts';
import { type Block, GAP, paragraph } from '../../widgets/stack.ts';
import { type Column, Table } from '../../widgets/table.ts';

const REFRESH_MS = 1000;
const MAX_COLS = 140;
const MIN_ROWS = 8;
const PORTS_COLS = 11;
const MAX_NAME_COLS = 24;
/** The width of the marker and of every column before the command, with their gaps. */
const FIGURES_COLS = 38;
const BARS = { utf8: '▁▂▃▄▅▆▇█', ascii: '_.,-=+*#' };
const GUESSED = 'Counted because it runs in this worktree. canopy never signals it.';

/** A process, or without one, the heading of a pane. */
interface Row {
  key: string;
  pane: PaneProcesses;
  process?: PaneProcesses['processes'][number];
  ports: Listener[];
}

const rowsOf = (pane: PaneProcesses): Row[] => [
  { key: pane.pane, pane, ports: pane.processes.flatMap(({ ports }) => ports) },
  ...pane.processes.map((one) => ({ key: `${one.pid} ${one.started}`, pane, process: one, ports: one.ports })),
];

/** Draws a cell for each second, the latest on the right. A full bar is one core, or the peak if that is more. */
export function sparkline(history: number[], cols: number, bars: string): string {
  const shown = cols > 0 ? history.slice(-cols) : [];
  const full = Math.max(100, ...shown);
  const bar = (cpu: number) => bars[cpu < 3 ? 0 : Math.ceil(((bars.length - 1) * cpu) / full)];
  return shown.map(bar).join('').padStart(cols);
}

function portList({ ports }: Row): string {
  const numbers = [...new Set(ports.map(({ port }) => port))];
  const all = numbers.join(',');
  return all.length <= PORTS_COLS ? all : `${numbers[0]} +${numbers.length - 1}`;
}

const styled = ({ process }: Row, text: string): Line => [
  { text, bold: !process, tone: process?.link === 'directory' ? 'muted' : 'plain' },
];

const FIGURES: Column<Row>[] = [
  { heading: 'PID', cols: 7, align: 'right', cell: (row) => styled(row, `${row.process?.pid ?? ''}`) },
  { heading: 'CPU', cols: 5, align: 'right', cell: (row) => styled(row, `${(row.process ?? row.pane).cpu}%`) },
  { heading: 'MEM', cols: 5, align: 'right', cell: (row) => styled(row, byteSize((row.process ?? row.pane).memory)) },
  { heading: 'PORTS', cols: PORTS_COLS, cell: (row) => styled(row, portList(row)) },
];

/** Keeps the processes that match, each under the heading of its pane. */
function search(rows: Row[], query: string): Row[] {
  const matches = ({ pane, process, ports }: Row) =>
    hasWords([pane.name, process?.pid, process?.command, ...ports.map(({ port }) => port)].join(' '), query);
  const panes = new Set(rows.filter(matches).map(({ pane }) => pane));
  return rows.filter((row) => (row.process ? matches(row) : panes.has(row.pane)));
}

/** Lists every process of the project's panes, and keeps the list current while it is open. */
export class ProcessView extends Dialog {
  readonly mode = 'PROCESSES';
  private readonly table = new Table<Row>([...FIGURES, { heading: 'COMMAND', cell: (row) => this.commandCell(row) }], {
    id: ({ key }) => key,
    filter: search,
    empty: 'This project has no panes.',
  });
  private panes: PaneProcesses[] = [];
  /** The table's height never shrinks, so that the box keeps still while processes come and go. */
  private tableRows = MIN_ROWS;
  private commandCols = 0;
  /** Which port's ssh line is offered, once `p` has been pressed on a row. */
  private offered = { key: '', index: 0 };

  async open(paneId: string | undefined): Promise<void> {
    await this.load();
    this.table.selectWhere(({ key }) => key === paneId);
    this.app.open(this);
    this.reloadSoon();
  }

  protected render(window: Size): DialogView {
    const { table } = this;
    const { selected: row } = table;
    const total = (field: 'cpu' | 'memory') => this.panes.reduce((sum, pane) => sum + pane[field], 0);
    const { remote } = this.app.machine;
    const tunnels = remote ? [] : [...new Set(row?.ports.map((port) => tunnelCommand(port, process.env)))];
    const index = this.offered.key === row?.key ? this.offered.index : 0;
    const tunnel = tunnels[index % tunnels.length];
    const guessed = row?.process?.link === 'directory';
    const about = tunnel ?? (guessed ? GUESSED : (row?.process?.command ?? ''));
    const withheld = row?.pane.withheld ?? [];
    this.commandCols = contentCols(window, MAX_COLS) - FIGURES_COLS;
    this.tableRows = Math.max(this.tableRows, table.height(MAX_COLS));
    const steadyTable: Block = {
      height: () => this.tableRows,
      leastRows: table.leastRows,
      draw: table.draw.bind(table),
    };
    const footer: Line = [
      { text: about, tone: tunnel ? 'plain' : 'muted', yields: 'truncate-end' },
      SPACER,
      table.scrolls && { text: `  ${table.index + 1} of ${table.shown.length}`, tone: 'muted' },
    ];
    return {
      title: `Processes · ${total('cpu')}% CPU · ${byteSize(total('memory'))}`,
      cols: MAX_COLS,
      body: [
        steadyTable,
        GAP,
        [{ text: this.aboutPane(row), tone: 'muted', yields: 'truncate-end' }],
        withheld.length > 0 && paragraph(`Withheld from ${row?.pane.name}: ${withheld.join(', ')}`, { tone: 'muted' }),
        footer,
      ],
      keys: [
        row && { keys: ['Enter'], does: 'go to pane', run: () => this.goTo(row) },
        {
          keys: ['x', 'X'],
          label: 'x X',
          does: row?.process && !guessed ? 'end, kill' : undefined,
          run: (key) => this.kill(row, key === 'X'),
        },
        tunnel && { keys: ['y'], does: 'copy ssh line', run: () => this.copy(tunnel) },
        remote && row?.ports[0] && { keys: ['u'], does: 'forward port', run: () => this.forward(row) },
        tunnels.length > 1 &&
          row && { keys: ['p'], does: 'next port', run: () => (this.offered = { key: row.key, index: index + 1 }) },
        this.back('back', 'i'),
      ],
      focus: table,
    };
  }

  /** What the pane's card has no room for. */
  private aboutPane(row: Row | undefined): string {
    const { panes, worktrees } = this.app.view;
    const pane = panes.find(({ id }) => id === row?.pane.pane);
    if (!pane) return '';
    const { model, tokens, contextPercent } = pane.usage;
    const facts = [
      pane.program,
      model,
      tokens !== null && `${tokens.toLocaleString('en-US')} tokens`,
      contextPercent !== null && `context ${Math.round(contextPercent)}% full`,
      pane.account && `@${pane.account}`,
      pane.sandbox && 'sandbox',
      worktrees.find(({ name }) => name === pane.worktree)?.path,
    ];
    return facts.filter(Boolean).join(' · ');
  }

  private commandCell(row: Row): Line {
    if (row.process) return styled(row, `  ${commandInTree(row.process)}`);
    const { name, cpuHistory } = row.pane;
    const nameCols = Math.min(name.length, MAX_NAME_COLS);
    const bars = BARS[this.app.terminal.abilities.utf8 ? 'utf8' : 'ascii'];
    const cols = Math.max(0, this.commandCols - nameCols - 2);
    return [
      { text: name, tone: 'accent', bold: true, cols: nameCols },
      { text: `  ${sparkline(cpuHistory, cols, bars)}`, tone: 'busy', cols: cols + 2, keepsStyle: true },
    ];
  }

  private goTo({ pane }: Row): Promise<unknown> {
    this.close();
    return this.app.host.request('pane.focus', { pane: pane.pane });
  }

  private forward(row: Row): unknown {
    const pane = this.app.view.panes.find(({ id }) => id === row.pane.pane);
    return this.app.run('forward-port', { target: { pane } });
  }

  private copy(tunnel: string): void {
    this.app.copy(tunnel);
    this.app.say(`Copied: ${tunnel}`);
  }

  private kill(row: Row | undefined, force: boolean): unknown {
    const { app } = this;
    if (!row?.process) return app.say('Choose one of its processes first.');
    const { pid, started, link } = row.process;
    const send = async () => {
      await app.host.request('process.kill', { pid, started, force });
      await this.load();
    };
    // The host refuses to signal a process that it matched only by its directory, and says why.
    if (link === 'directory') return send();
    const text = `This sends ${force ? 'SIGKILL' : 'SIGTERM'} to ${nameProcess(row.process)} in ${row.pane.name}.`;
    return confirm(app, { title: `${force ? 'Kill' : 'End'} ${pid}?`, text, verb: force ? 'kill it' : 'end it' }, send);
  }

  private async load(): Promise<void> {
    const { table } = this;
    this.panes = await this.app.host.request('process.list', {});
    const before = table.selected;
    table.items = this.panes.flatMap(rowsOf);
    // When the selected process ends, its pane's heading is selected, and not a neighbour that `x` might then hit.
    if (table.selected?.key !== before?.key && !table.selectWhere(({ key }) => key === before?.pane.pane))
      table.select(0);
    this.app.redraw();
  }

  private reloadSoon(): void {
    const { machine, fail } = this.app;
    const reload = () => machine.whenReachable(() => this.load()).then(() => this.reloadSoon(), fail);
    setTimeout(() => this.isOpen && reload(), REFRESH_MS);
  }
}
