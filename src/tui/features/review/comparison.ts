import type { Attempt } from '../../../protocol/diff.ts';
import type { WorktreeView } from '../../../protocol/view.ts';
import { UserError } from '../../../store/errors.ts';
import { elapsed } from '../../../text/words.ts';
import { stateLook } from '../../core/chrome/states.ts';
import { shorten } from '../../core/compositor/text.ts';
import { Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Line, shortenName } from '../../widgets/line.tsx';
import { GAP, paragraph } from '../../widgets/stack.ts';
import { Table } from '../../widgets/table.ts';
import type { Manager } from './reader.ts';

const MIN_COLS = 68;
/** The most that a name takes in a sentence or a hint. */
const NAME_COLS = 16;

/** The worktrees that were started together with this one, itself included. There are none if it is the only one. */
function attemptsWith(worktrees: WorktreeView[], attemptGroup: string | null | undefined): WorktreeView[] {
  const attempts = worktrees.filter((other) => attemptGroup && other.attemptGroup === attemptGroup);
  return attempts.length > 1 ? attempts : [];
}

/**
 * Lists the attempts at one task, or all of the project's worktrees. One is pinned, and Enter shows how it differs from
 * the selected one.
 */
class Comparison extends Dialog {
  readonly mode = 'COMPARE';
  private readonly table = new Table<WorktreeView>(
    [
      { heading: '  worktree', maxCols: 28, narrow: { maxCols: 16 }, cell: (row) => this.nameCell(row) },
      {
        heading: 'agent',
        narrow: 'hidden',
        cell: (row) => this.attemptOf(row)?.agent ?? this.paneOf(row)?.program ?? '',
      },
      { heading: 'state', cell: (row) => this.stateCell(row) },
      { heading: 'files', narrow: 'hidden', align: 'right', cell: (row) => String(this.attemptOf(row)?.files ?? '') },
      {
        heading: 'lines',
        cell: ({ added = 0, removed = 0 }) => [
          { text: `+${added}`, tone: 'good' },
          { text: ` -${removed}`, tone: 'bad' },
        ],
      },
      { heading: 'time', narrow: 'hidden', cell: (row) => this.timeCell(row) },
      { cell: (row) => this.badgesCell(row) },
    ],
    { id: ({ name }) => name, text: ({ name }) => name, choose: ({ name }) => this.review(name, this.pinned) },
  );
  private attempts: Attempt[] = [];
  /** The state of the worktrees when `attempts` was last asked for. */
  private asked = '';
  private showsAll = false;

  constructor(
    private readonly manager: Manager,
    private pinned: string,
    private readonly attemptGroup: string | null,
  ) {
    super(manager.app);
    const { worktrees } = this;
    this.table.items = worktrees;
    this.table.select((worktrees.findIndex(({ name }) => name === pinned) + 1) % worktrees.length);
  }

  protected render(): DialogView {
    const { app, table, worktrees, showsAll } = this;
    this.keepCurrent();
    table.items = worktrees;
    if (!worktrees.some(({ name }) => name === this.pinned)) this.pinned = worktrees[0]?.name ?? '';
    const { pinned } = this;
    const attempts = attemptsWith(app.view.worktrees, this.attemptGroup);
    const isOneTask = attempts.length > 0 && !showsAll;
    const hasOthers = attempts.length > 0 && attempts.length < app.view.worktrees.length;
    const worktree = table.selected;
    const name = worktree?.name ?? '';
    const [first, second] = [pinned, name].map((each) => shortenName(each, NAME_COLS, this.names));
    const text =
      name === pinned ? `Enter reviews ${second}.` : `Enter shows what ${first} has (+) and ${second} has (-).`;
    const keep = () => {
      this.close();
      return app.run('keep-attempt', { target: { worktree } });
    };
    return {
      title: isOneTask ? 'Compare attempts' : 'Compare worktrees',
      detail: (isOneTask && attempts[0]?.task) || '',
      cols: Math.max(MIN_COLS, table.wantedCols),
      body: [table, GAP, paragraph(worktree ? text : '', { tone: 'muted' })],
      keys: [
        worktree && { keys: ['Enter'], does: 'diff', run: () => this.review(name, pinned) },
        worktree && { keys: ['Space'], does: 'pin', run: () => (this.pinned = name) },
        worktree && { keys: ['r'], does: 'review', run: () => this.review(name) },
        worktree && { keys: ['K'], does: `keep ${second}`, run: keep },
        hasOthers && { keys: ['a'], does: showsAll ? 'attempts' : 'all', run: () => (this.showsAll = !showsAll) },
        this.back('back', '='),
      ],
      focus: table,
    };
  }

  private get names(): string[] {
    return this.app.view.worktrees.map(({ name }) => name);
  }

  private get worktrees(): WorktreeView[] {
    const { worktrees } = this.app.view;
    const attempts = attemptsWith(worktrees, this.attemptGroup);
    return this.showsAll || attempts.length === 0 ? worktrees : attempts;
  }

  /**
   * Reviews a worktree's own changes, or how `pinned` differs from it if that is another worktree. The table stays
   * open beneath the review.
   */
  private review(name: string, pinned = name): void {
    this.manager.openReview(pinned, { fullScreen: true, ...(pinned !== name && { against: name }) });
  }

  private attemptOf({ name }: WorktreeView): Attempt | undefined {
    return this.attempts.find((attempt) => attempt.name === name);
  }

  private paneOf({ name }: WorktreeView) {
    const own = this.app.view.panes.filter(({ worktree }) => worktree === name);
    return own.find(({ agent }) => agent) ?? own[0];
  }

  private nameCell({ name }: WorktreeView): Line {
    return [
      { text: name === this.pinned ? '■ ' : '  ', tone: 'accent' },
      { text: name, bold: true, among: this.names },
    ];
  }

  private stateCell(worktree: WorktreeView): Line {
    const { mark, word, tone } = stateLook(this.paneOf(worktree));
    return [{ text: `${mark} ${word}`, tone }];
  }

  private timeCell(worktree: WorktreeView): string {
    const attempt = this.attemptOf(worktree);
    return attempt ? elapsed(attempt.seconds) : '';
  }

  private badgesCell(worktree: WorktreeView): Line {
    const badges = this.attemptOf(worktree)?.badges ?? [];
    return badges.map(({ text, tone }) => ({ text: `${shorten(text, 24, 'end')}  `, tone }));
  }

  private keepCurrent(): void {
    const { app } = this;
    const news = JSON.stringify([app.view.worktrees, app.view.panes.map(({ state }) => state)]);
    if (news === this.asked) return;
    this.asked = news;
    app.host.request('review.attempts', {}).then((attempts) => {
      this.attempts = attempts;
      app.redraw();
    }, app.fail);
  }
}

export function openComparison(manager: Manager, worktree: string | undefined): void {
  const { app } = manager;
  const { worktrees } = app.view;
  const latestAttempts = worktrees
    .map(({ attemptGroup }) => attemptsWith(worktrees, attemptGroup))
    .findLast(([one]) => one);
  const pinned = worktrees.find(({ name }) => name === worktree) ?? latestAttempts?.[0] ?? worktrees[0];
  if (!pinned || worktrees.length < 2)
    throw new UserError('Comparing takes two worktrees. "canopy new --agent A,B" starts one for each agent.');
  for (const earlier of app.overlays.filter((overlay) => overlay instanceof Comparison)) earlier.close();
  app.open(new Comparison(manager, pinned.name, pinned.attemptGroup));
}
