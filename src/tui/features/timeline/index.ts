import type { Size } from '../../../layout/rect.ts';
import { MAIN_CHECKOUT } from '../../../protocol/diff.ts';
import type { TimelineEntry } from '../../../protocol/timeline.ts';
import { entryText, entryTime } from '../../../text/reports.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Line, lineCounts } from '../../widgets/line.tsx';
import { type Part, paragraph } from '../../widgets/stack.ts';
import { NARROW_COLS, Table } from '../../widgets/table.ts';
import type { Tone } from '../../widgets/theme.ts';

const MAX_ENTRIES = 5000;
const POLL_MS = 500;
const FRAME_COLS = 4;
/** The selected entry is shown in full below the table, in this share of the window's rows. */
const DETAIL_SHARE = 1 / 6;

const nameOf = ({ pane, worktree }: TimelineEntry) => pane ?? worktree ?? '';

function toneOf({ kind, state, exitCode, change, prompt }: TimelineEntry): Tone {
  if (exitCode) return 'bad';
  if (state === 'waiting') return 'warning';
  if (kind === 'merge' || kind === 'check') return 'good';
  return change || prompt || kind === 'prompt' ? 'plain' : 'muted';
}

/** Gives the date only where it differs from that of the row above. */
function timeOf(entry: TimelineEntry, above: TimelineEntry | undefined): string {
  const { date, time } = entryTime(entry);
  return above && entryTime(above).date === date ? time : `${date.slice(5)} ${time}`;
}

/** A change that counts no lines, as to a binary file, still has a diff. */
const changeCell = (entry: TimelineEntry): Line =>
  entry.added || entry.removed ? lineCounts(entry) : [entry.change && { text: '±', tone: 'accent' }];

function detailOf({ text, prompt, files = [], moreFiles = 0, sharedWith = [] }: TimelineEntry): string {
  const lines = [
    prompt ?? text,
    sharedWith.length > 0 && `Some of this may be the work of ${sharedWith.join(', ')}, in the same worktree.`,
    files.length > 0 && `${counted(files.length + moreFiles, 'file')}: ${files.join(', ')}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/**
 * Leaves out what a turn's own entry says already: its prompt, its changes of state and its checkpoints. The prompt
 * and the questions of a turn that is still going on stay.
 */
function withoutNoise(entries: TimelineEntry[]): TimelineEntry[] {
  /** For each pane, the entry that ends the turn at this point, going backwards. */
  const turns = new Map<string | null, TimelineEntry>();
  const isNoise = (entry: TimelineEntry) => {
    const { kind, pane, state, text } = entry;
    if (kind === 'turn') turns.set(pane, entry);
    if (kind === 'start') turns.delete(pane);
    if (kind === 'checkpoint') return /^\d+: (Before|After) a turn of /.test(text) && !entry.change;
    if (kind === 'state') return state === 'waiting' ? turns.has(pane) : state !== 'asleep';
    return kind === 'prompt' && turns.get(pane)?.prompt?.startsWith(text.replace(/…$/, ''));
  };
  return entries
    .toReversed()
    .filter((entry) => !isNoise(entry))
    .reverse();
}

/** Lists the project's timeline, newest last. It follows new entries while the last one is selected. */
class TimelineView extends Dialog {
  readonly opaque = true;
  readonly mode = 'TIMELINE';
  private readonly table: Table<TimelineEntry> = new Table<TimelineEntry>(
    [
      {
        cols: 14,
        align: 'right',
        narrow: 'hidden',
        cell: (entry, above) => [{ text: timeOf(entry, above), tone: 'muted' }],
      },
      {
        maxCols: 18,
        narrow: { maxCols: 11 },
        cell: (entry) => [{ text: nameOf(entry), bold: true, among: this.names }],
      },
      { narrow: 'hidden', cell: (entry) => [{ text: entry.kind, tone: toneOf(entry) }] },
      { align: 'right', cell: changeCell },
      { cell: (entry) => [{ text: entryText(entry, this.table.query.value), tone: toneOf(entry) }] },
    ],
    {
      text: ({ text, prompt, kind, files = [] }) => [text, prompt, kind, ...files].join(' '),
      choose: () => this.openDiff(),
      empty: 'Nothing has happened here yet.',
    },
  );
  private entries: TimelineEntry[] = [];
  private names: string[] = [];
  private filter: { name?: string | undefined; changes?: boolean; unfolded?: boolean } = {};
  private folded = 0;
  private lastId = 0;

  /** Polls for new entries, so that no request is left waiting in the host after the view has closed. */
  async follow(): Promise<void> {
    const { app, table } = this;
    const { entries, last } = await app.host.request('timeline.read', { after: this.lastId, limit: MAX_ENTRIES });
    this.lastId = last;
    if (entries.length > 0) {
      this.entries = [...this.entries, ...entries].slice(-MAX_ENTRIES);
      this.names = [...new Set(this.entries.map(nameOf))];
      this.refilter({}, table.index >= table.shown.length - 1);
    }
    setTimeout(() => this.isOpen && app.machine.whenReachable(() => this.follow()).catch(app.fail), POLL_MS).unref();
  }

  protected render(window: Size): DialogView {
    const { table } = this;
    const { selected } = table;
    const { name, changes, unfolded } = this.filter;
    const rows = Math.floor(window.rows * DETAIL_SHARE) - 1;
    const filteredOut = table.items.length === 0 && this.entries.length > 0;
    // A narrow table has no column for the time.
    const when = selected && window.cols < NARROW_COLS + FRAME_COLS ? `─ ${timeOf(selected, undefined)} ` : '';
    const detail: Part[] = [
      [{ text: `${when}${'─'.repeat(window.cols)}`, tone: 'muted' }],
      paragraph(selected ? detailOf(selected).slice(0, rows * window.cols) : '', { rows }),
    ];
    const togglePane = () => this.refilter({ name: name === undefined && selected ? nameOf(selected) : undefined });
    return {
      title: 'Timeline',
      detail: `${name ?? this.app.view.project.name}${changes ? ' · changes' : this.folded > 0 ? ` · ${this.folded} folded` : ''}`,
      cols: 'full',
      body: filteredOut ? [[{ text: 'Nothing matches.', tone: 'muted' }]] : [table, ...(rows > 0 ? detail : [])],
      keys: [
        { keys: ['Enter'], does: 'diff', run: () => this.openDiff() },
        { keys: ['a'], does: unfolded ? 'fold' : 'unfold', run: () => this.refilter({ unfolded: !unfolded }) },
        { keys: ['c'], does: changes ? 'everything' : 'changes', run: () => this.refilter({ changes: !changes }) },
        { keys: ['p'], does: name === undefined ? 'this pane' : 'all panes', run: togglePane },
        this.back(),
      ],
      focus: table,
    };
  }

  /** If the filter hides the selected entry, the one before it is selected. */
  private refilter(change: TimelineView['filter'], toEnd = false): void {
    const { table } = this;
    const { name, changes, unfolded } = Object.assign(this.filter, change);
    const id = toEnd ? undefined : table.selected?.id;
    const wanted = this.entries.filter(
      (entry) => (name === undefined || entry.pane === name || entry.worktree === name) && (!changes || entry.change),
    );
    table.items = unfolded ? wanted : withoutNoise(wanted);
    this.folded = wanted.length - table.items.length;
    table.select(table.shown.findLastIndex((entry) => id === undefined || entry.id <= id));
    this.app.redraw();
  }

  private openDiff(): unknown {
    const { app } = this;
    const chosen = this.table.selected;
    if (!chosen?.change) return app.say('That changed no files. The entries with line counts did.');
    const label = `${chosen.kind} of ${nameOf(chosen)} at ${entryTime(chosen).time}`;
    // The trees outlast the worktree, and any checkout of the repository can read them.
    const checkout = app.view.worktrees.find(({ name }) => name === chosen.worktree)?.name ?? MAIN_CHECKOUT;
    return app.showDiff(checkout, { ...chosen.change, label });
  }
}

export function register(app: App): void {
  app.handle('timeline', async () => {
    const view = new TimelineView(app);
    await view.follow();
    app.open(view);
  });
}
