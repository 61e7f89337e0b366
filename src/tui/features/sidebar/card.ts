import type { Rect } from '../../../layout/rect.ts';
import type { PaneView, WorktreeView } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { broadcastRole } from '../../core/chrome/frame-look.ts';
import { elapsed, stateLook } from '../../core/chrome/states.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { shorten, widthOf } from '../../core/compositor/text.ts';
import { askedAbout } from '../../core/summaries.ts';
import { drawLine, type Line, lineWidth, SPACER, type Span } from '../../widgets/line.tsx';
import type { SidebarEntry } from './entries.ts';
import { countsOf, factRows, factsOf, isAlarm, shortCount, standingOf } from './worktree-facts.ts';

/** How much of each card there is room for. The first two put a heading above each worktree's cards. */
export type Density = 'spacious' | 'full' | 'compact' | 'brief' | 'line';

/** A card's text starts after its mark, and stops a cell before the edge. */
const INDENT = 3;
const MAX_ROWS = 3;
const MAX_ALARM_COLS = 12;
/** The most that the time in a state takes, with the space before it. */
const TIME_COLS = 4;

/** What a waiting pane asks about. Its question follows the subject, if all of it fits and says more. */
export function needRow(pane: PaneView, cols: number): Line | undefined {
  const about = askedAbout(pane);
  const question = ` · ${pane.question}`;
  const subject = pane.dialog?.subject;
  const saysMore = subject && pane.question && !pane.question.includes(subject.trim());
  const fits = about && saysMore && widthOf(about.text + question) <= cols;
  return (
    about &&
    (fits
      ? [
          { ...about, yields: undefined },
          { text: question, tone: 'muted' },
        ]
      : [about])
  );
}

/** How full the agent's context is, or its tokens if the size of the window is not known. */
function contextOf({ usage: { contextPercent, tokens } }: PaneView): Span | undefined {
  if (contextPercent !== null)
    return { text: ` ${Math.round(contextPercent)}%`, tone: contextPercent >= 80 ? 'warning' : 'muted' };
  return tokens === null ? undefined : { text: ` ${shortCount(tokens)} tok`, tone: 'muted' };
}

/** The pane's badges, its program and model as far as they fit, and its context. */
function programRow(pane: PaneView, cols: number): Line {
  const context = contextOf(pane);
  const badges = pane.badges.toSorted((a, b) => Number(isAlarm(b)) - Number(isAlarm(a)));
  const lead = badges.map((badge): Span => ({ ...badge, text: `${badge.text}  ` }));
  const room = cols - lineWidth([...lead, context]);
  if (room < 2 && badges[0]) {
    const text = badges.map((badge) => badge.text).join('  ');
    return [{ text, tone: badges[0].tone, yields: 'truncate-end' }, SPACER, context];
  }
  const model = pane.usage.model?.replace(/-20\d{6}$/, '');
  const both = `${pane.program} · ${model}`;
  const text = !model ? pane.program : widthOf(both) <= room && !model.includes(pane.program) ? both : model;
  return [...lead, { text, tone: 'muted', yields: 'truncate-end' }, SPACER, context];
}

/** When it is the card's last row, it ends with what matters most of the row that it displaces. */
function taskRow(pane: PaneView, isLast: boolean): Line | undefined {
  const badge = pane.badges.find(isAlarm) ?? pane.badges.find(({ tone }) => tone !== 'muted');
  const aside = badge ? { ...badge, text: ` ${badge.text}` } : pane.usage.contextPercent !== null && contextOf(pane);
  return pane.task ? [{ text: pane.task, yields: 'truncate-end' }, SPACER, isLast && aside] : undefined;
}

/** What the sidebar shows of a pane or a parked worktree, with the heading of the worktree if it is the first there. */
export class Card {
  /** The rows above the card's own. They start at the sidebar's margin. */
  private readonly heading: Line[] = [];
  private readonly details: Line[] = [];
  /** What a card of one row shows in place of its state. */
  private readonly alarm: Span | undefined;
  private readonly textCols: number;

  constructor(
    private readonly app: App,
    readonly entry: SidebarEntry,
    private readonly density: Density,
    /** Whether it is the first card of its worktree, and so shows what is known of that. */
    private readonly leads: boolean,
    cols: number,
  ) {
    const { pane, worktree } = entry;
    this.textCols = cols - INDENT - 1;
    const facts = leads && worktree ? factsOf(app, worktree) : [];
    this.alarm = [...(pane?.badges ?? []), ...facts.flat()].find(isAlarm);
    if (density === 'line') return;
    if (!this.hasHeadings) this.details = this.briefRows(facts).slice(0, density === 'brief' ? 1 : MAX_ROWS - 1);
    else if (pane) {
      this.details = this.paneRows(pane);
      if (leads && app.view.worktrees.length > 0) this.heading = headingOf(worktree, facts, cols - 2);
    } else {
      const state: Line = [
        { text: `parked · ${worktree?.branch ?? 'detached HEAD'}`, tone: 'muted', yields: 'truncate-end' },
      ];
      const task: Line[] = worktree?.task ? [[{ text: worktree.task, tone: 'muted', yields: 'truncate-end' }]] : [];
      this.details = [state, ...task, ...facts.flatMap((list) => factRows(list, this.textCols))];
    }
  }

  private get hasHeadings(): boolean {
    return this.density === 'spacious' || this.density === 'full';
  }

  /** Without headings, a shell or server hangs under its worktree's first card, in one row. */
  private get hangs(): boolean {
    return !this.hasHeadings && !this.leads && this.entry.worktree !== undefined;
  }

  /** The empty row that parts it from the worktree above. */
  get gap(): number {
    return Number(this.density === 'spacious' && (this.leads || this.app.view.worktrees.length === 0));
  }

  get rows(): number {
    return this.heading.length + 1 + this.details.length;
  }

  /** Returns where the card itself is, below any heading. */
  draw(canvas: Canvas, rect: Rect, selected: boolean): Rect {
    const { heading, details, entry } = this;
    for (const [row, line] of heading.entries())
      drawLine(canvas, { x: rect.x + 1, y: rect.y + row, cols: rect.cols - 2, rows: 1 }, line);
    const y = rect.y + heading.length;
    for (const [row, line] of details.entries())
      drawLine(canvas, { x: rect.x + INDENT, y: y + 1 + row, cols: this.textCols, rows: 1 }, line);

    const place = { x: rect.x + 1, y, cols: rect.cols - 2, rows: 1 };
    const name = this.nameSpans(selected);
    const status = this.statusSpans();
    const { pane } = entry;
    if (pane && this.density !== 'line' && lineWidth([...name, ...status]) + TIME_COLS <= place.cols) {
      let shown = '';
      this.app.display.addClock(() => {
        const { text, holdsMs } = elapsed(Date.now() - pane.since);
        if (text !== shown) drawLine(canvas, place, [...name, SPACER, ...status, { text: ` ${text}`, tone: 'muted' }]);
        shown = text;
        return holdsMs;
      });
    } else drawLine(canvas, place, [...name, SPACER, ...status]);
    return { ...rect, y, rows: 1 + details.length };
  }

  /** What needs the user comes first, and then the task. */
  private paneRows(pane: PaneView): Line[] {
    const need = needRow(pane, this.textCols);
    const rows = [need, taskRow(pane, need !== undefined), programRow(pane, this.textCols)];
    return rows.filter((row) => !!row).slice(0, MAX_ROWS - 1);
  }

  /** The rows of a card that has no heading above it, the most urgent first. */
  private briefRows([, pullRequest = []]: Span[][]): Line[] {
    const { alarm, textCols } = this;
    const { pane, worktree } = this.entry;
    const need = pane && needRow(pane, textCols);
    if (this.hangs && !pane?.actsAsAgent) return need ? [need] : [];
    const [number] = pullRequest;
    const news = alarm ?? pullRequest[1];
    const isLast = this.density === 'brief' || !!(need ?? number ?? news);
    const counts = pane && worktree && this.leads && !contextOf(pane) ? countsOf(worktree) : [];
    const rows: (Line | undefined)[] = [
      need,
      (number ?? news) && [
        number && { ...number, text: `${number.text} ` },
        news && { ...news, yields: 'truncate-end' },
      ],
      pane && taskRow(pane, isLast),
      pane ? [...programRow(pane, textCols - lineWidth(counts)), ...counts] : [{ text: 'parked', tone: 'muted' }],
    ];
    return rows.filter((row) => !!row);
  }

  private nameSpans(selected: boolean): Line {
    const { pane, worktree } = this.entry;
    const state = stateLook(pane);
    const role = pane && broadcastRole(pane, this.app.view);
    const held = role === 'held out';
    const focused = this.entry.key === this.app.view.focused;
    const tone = pane ? (pane.colour ?? (focused ? 'accent' : 'plain')) : 'muted';
    const among = [...this.app.view.panes, ...this.app.view.worktrees].map(({ name }) => name);
    const badge = this.hangs && !pane?.actsAsAgent && pane?.badges[0];
    return [
      this.hangs && { text: '└ ', tone: 'muted' },
      { text: `${state.mark} `, tone: state.tone, bold: true },
      { text: (pane ?? worktree)?.name ?? '', tone, bold: true, inverse: selected, yields: 'truncate-end', among },
      badge && { ...badge, text: ` ${shorten(badge.text, MAX_ALARM_COLS, 'end')}` },
      role && { text: held ? ' » held' : ' »', tone: held ? 'warning' : 'broadcast', bold: true },
    ];
  }

  private statusSpans(): Line {
    const { alarm, density } = this;
    const { pane, worktree } = this.entry;
    if (density === 'line' && alarm && pane?.state !== 'waiting')
      return [{ text: ` ${shorten(alarm.text, MAX_ALARM_COLS, 'end')}`, tone: alarm.tone }];
    if (density !== 'line' && !pane && worktree) return [...countsOf(worktree), ...standingOf(worktree)];
    const { word, tone } = stateLook(pane);
    return [{ text: ` ${word}`, tone: tone === 'plain' ? 'muted' : tone }];
  }
}

/** The branch, or the worktree's name if that fits better, with its figures and then its other facts. */
function headingOf(worktree: WorktreeView | undefined, facts: Span[][], cols: number): Line[] {
  if (!worktree) return [[{ text: 'main checkout', tone: 'muted' }]];
  const figures = [...countsOf(worktree), ...standingOf(worktree)];
  const branch = worktree.branch ?? `${worktree.name} (detached)`;
  const fits = widthOf(branch) + lineWidth(figures) <= cols;
  const text = fits || !branch.endsWith(`/${worktree.name}`) ? branch : worktree.name;
  return [
    [{ text, tone: 'muted', yields: 'truncate-end' }, SPACER, ...figures],
    ...facts.flatMap((list) => factRows(list, cols)),
  ];
}
