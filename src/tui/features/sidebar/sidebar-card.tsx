import { Box } from 'ink';
import type { Rect } from '../../../layout/rect.ts';
import type { Badge, PaneView, ProjectView, WorktreeView } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { broadcastRole } from '../../core/chrome/frame-look.ts';
import { elapsed, stateLook } from '../../core/chrome/states.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { Label, type LabelProps } from '../../widgets/label.tsx';
import { drawLine, type Line, SPACER } from '../../widgets/line.tsx';
import { inRows } from '../../widgets/wrapped.ts';

const NARROWEST = 25;

/** How much of each card there is room for. */
export type Density = 'spacious' | 'full' | 'brief' | 'line';

/** A pane, a parked worktree, or another project. */
export interface SidebarEntry {
  key: string;
  pane?: PaneView | undefined;
  worktree?: WorktreeView | undefined;
  project?: ProjectView;
}

const short = (count: number) => (count < 10_000 ? `${count}` : `${Math.round(count / 1000)}k`);

/** The rows of a card below its heading and its state. */
function Details({ rows }: { rows: LabelProps[][] }) {
  return (
    <Box flexDirection="column" paddingLeft={3} paddingRight={1}>
      {rows.map((labels, row) => (
        <Box key={row} columnGap={2}>
          {labels.map((label, index) => (
            <Label key={index} yields="truncate-end" {...label} />
          ))}
        </Box>
      ))}
    </Box>
  );
}

/** What the sidebar shows of a pane or a parked worktree. */
export class Card {
  /** The worktree whose figures it shows. Of the panes that share a worktree, only the first shows them. */
  private readonly files: WorktreeView | undefined;
  /** The badge that must show even in a card too small for badges. */
  private readonly alarm: Badge | undefined;
  private readonly details: LabelProps[][] = [];

  constructor(
    private readonly app: App,
    private readonly entry: SidebarEntry,
    private readonly density: Density,
  ) {
    const { pane, worktree } = entry;
    const { panes, sidebar } = app.view;
    this.files = !pane || panes.find((other) => other.worktree === pane.worktree) === pane ? worktree : undefined;
    const badges = [...(pane?.badges ?? []), ...(this.files?.badges ?? [])];
    if (pane?.question && density !== 'line') this.details.push([{ text: pane.question, tone: 'warning' }]);
    if (density === 'brief' || density === 'line') {
      this.alarm = badges.find(({ tone }) => tone === 'bad' || tone === 'warning');
      return;
    }
    const branch = worktree && (worktree.branch ?? 'detached HEAD');
    if (branch) this.details.push([{ text: branch, tone: 'muted', yields: 'truncate-start' }]);
    const cols = (sidebar?.cols ?? NARROWEST) - 4;
    this.details.push(...inRows(badges, (row) => widthOf(row.map(({ text }) => text).join('  ')) <= cols));
  }

  get rows(): number {
    return this.density === 'line' ? 1 : 2 + this.details.length;
  }

  draw(canvas: Canvas, rect: Rect, selected: boolean): void {
    const { pane } = this.entry;
    drawLine(canvas, rect, this.heading(selected));
    if (this.density === 'line') return;
    canvas.ink({ ...rect, y: rect.y + 2, rows: rect.rows - 2 }, Details, { rows: this.details });
    const { word, tone } = stateLook(pane);
    const aside = this.alarm ?? (pane && { text: pane.program, tone: 'muted' as const });
    const drawState = (text: string) =>
      drawLine(canvas, { x: rect.x + 3, y: rect.y + 1, cols: rect.cols - 4, rows: 1 }, [
        { text, tone },
        aside && { text: ` · ${aside.text}`, tone: aside.tone },
      ]);
    if (!pane) return drawState(word);
    let shown = '';
    this.app.display.addClock(() => {
      const { text, holdsMs } = elapsed(Date.now() - pane.since);
      if (text !== shown) drawState(`${word} ${text}`);
      shown = text;
      return holdsMs;
    });
  }

  private heading(selected: boolean): Line {
    const { alarm, density } = this;
    const { pane, worktree } = this.entry;
    const { added = 0, removed = 0 } = this.files ?? {};
    const state = stateLook(pane);
    const role = pane && broadcastRole(pane, this.app.view);
    const held = role === 'held out';
    const tone = pane ? (pane.colour ?? 'plain') : 'muted';
    const counted = density !== 'line' && added + removed > 0;
    return [
      { text: ` ${state.mark} `, tone: state.tone, bold: true },
      { text: (pane ?? worktree)?.name ?? '', tone, bold: true, inverse: selected, yields: 'truncate-end' },
      role && { text: held ? ' » held' : ' »', tone: held ? 'warning' : 'broadcast', bold: true },
      SPACER,
      density === 'line' && { text: ` ${alarm?.text.slice(0, 12) ?? state.word}`, tone: (alarm ?? state).tone },
      counted && { text: ` +${short(added)}`, tone: 'good' },
      counted && { text: ` -${short(removed)}`, tone: 'bad' },
      { text: ' ' },
    ];
  }
}
