// The lines of the process view: a heading for each pane, then its processes.
import type { Rect } from '../../../layout/rect.ts';
import type { Listener, PaneProcesses } from '../../../protocol/processes.ts';
import { commandInTree } from '../../../text/reports.ts';
import { byteSize } from '../../../text/words.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { styleOf, type Tone } from '../../widgets/theme.ts';

const BARS = { utf8: '▁▂▃▄▅▆▇█', ascii: '_.,-=+*#' };
const PORTS_COLS = 12;
const MAX_NAME_COLS = 24;

export interface Row {
  key: string;
  pane: PaneProcesses;
  /** Absent in a pane's heading. */
  process?: PaneProcesses['processes'][number];
  ports: Listener[];
}

export const rowsOf = (pane: PaneProcesses): Row[] => [
  { key: pane.pane, pane, ports: pane.processes.flatMap(({ ports }) => ports) },
  ...pane.processes.map((process) => ({
    key: `${process.pid} ${process.started}`,
    pane,
    process,
    ports: process.ports,
  })),
];

/** A cell a second, the latest on the right. A full bar is one core, or the peak if that is more. */
export function sparkline(history: number[], cols: number, bars: string): string {
  const shown = cols > 0 ? history.slice(-cols) : [];
  const full = Math.max(100, ...shown);
  const bar = (cpu: number) => bars[cpu < 3 ? 0 : Math.ceil(((bars.length - 1) * cpu) / full)];
  return shown.map(bar).join('').padStart(cols);
}

function figures(pid: string, cpu: string, memory: string, ports: string): string {
  return `${pid.padStart(7)} ${cpu.padStart(5)} ${memory.padStart(5)}  ${ports.padEnd(PORTS_COLS)}`;
}

export const HEADING = `  ${figures('PID', 'CPU', 'MEM', 'PORTS')}COMMAND`;

function portList(ports: Listener[]): string {
  const numbers = [...new Set(ports.map(({ port }) => port))];
  const all = numbers.join(',');
  return all.length < PORTS_COLS ? all : `${numbers[0]} +${numbers.length - 1}`;
}

export function drawRow(canvas: Canvas, rect: Rect, row: Row, look: { selected: boolean; utf8: boolean }): void {
  const { pane, process, ports } = row;
  const { cpu, memory } = process ?? pane;
  const style = (tone: Tone) => styleOf(look.selected ? 'accent' : tone, { bold: !process, inverse: look.selected });
  let used = 0;
  const put = (text: string, tone: Tone, room = Infinity) => {
    used += canvas.text(rect.x + used, rect.y, Math.min(room, rect.cols - used), text, style(tone));
  };
  const tone = process?.link === 'directory' ? 'muted' : 'plain';
  canvas.grid.fill(rect, style('plain'));
  put(
    `${look.selected ? '▸' : ' '} ${figures(`${process?.pid ?? ''}`, `${cpu}%`, byteSize(memory), portList(ports))}`,
    tone,
  );
  if (process) return put(`  ${commandInTree(process)}`, tone);
  put(pane.name, 'accent', MAX_NAME_COLS);
  const cols = rect.cols - used - 2;
  if (cols > 0)
    canvas.text(
      rect.x + used + 2,
      rect.y,
      cols,
      sparkline(pane.cpuHistory, cols, look.utf8 ? BARS.utf8 : BARS.ascii),
      styleOf('busy'),
    );
}
