// What the sidebar says of a worktree, once for all its panes.
import type { PullRequestView } from '../../../protocol/pull-requests.ts';
import type { WorktreeView } from '../../../protocol/view.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { widthOf } from '../../core/compositor/text.ts';
import type { Line, Span } from '../../widgets/line.tsx';
import { inRows } from '../../widgets/wrapped.ts';

const CHECKS: Record<PullRequestView['checks'], Span | undefined> = {
  passing: { text: '✓ checks', tone: 'good' },
  failing: { text: '✗ checks failed', tone: 'bad' },
  pending: { text: '… checks', tone: 'muted' },
  none: undefined,
};

const REVIEWS: Record<PullRequestView['review'], Span | undefined> = {
  approved: { text: 'approved', tone: 'good' },
  changes_requested: { text: 'changes requested', tone: 'bad' },
  required: { text: 'needs review', tone: 'muted' },
  none: undefined,
};

const present = (line: Line): Span[] => line.filter((span) => !!span);

export const shortCount = (count: number): string => (count < 10_000 ? `${count}` : `${Math.round(count / 1000)}k`);

export const isAlarm = ({ tone }: Span): boolean => tone === 'bad' || tone === 'warning';

/** The lines that it has added and removed. */
export const countsOf = ({ added, removed }: WorktreeView): Line =>
  added + removed === 0
    ? []
    : [
        { text: ` +${shortCount(added)}`, tone: 'good' },
        { text: ` -${shortCount(removed)}`, tone: 'bad' },
      ];

/** How many commits it is ahead of its base, and behind. */
export const standingOf = ({ ahead, behind }: WorktreeView): Line => [
  ahead > 0 && { text: ` ↑${shortCount(ahead)}` },
  behind > 0 && { text: ` ↓${shortCount(behind)}`, tone: 'warning' },
];

/** A status that the forge has not confirmed lately says so, and loses its colours. */
export function pullRequestFacts({ keymap }: App, pr: PullRequestView): Span[] {
  const { number, state, checks, review, unresolved, conflict, stale } = pr;
  const name = [`#${number}`, state !== 'open' && state, stale && '(old)'].filter(Boolean).join(' ');
  const [removal] = keymap.hints({ 'remove-worktree': 'removes' }, true);
  const facts = present([
    { text: name, tone: state === 'merged' ? 'good' : state === 'closed' ? 'muted' : 'accent', bold: true },
    state === 'merged' && removal && { text: removal.join(' '), tone: 'muted' },
    ...(state === 'merged' || state === 'closed'
      ? []
      : ([
          CHECKS[checks],
          REVIEWS[review],
          conflict && { text: 'conflicts', tone: 'bad' },
          unresolved > 0 && { text: counted(unresolved, 'thread'), tone: 'warning' },
        ] satisfies Line)),
  ]);
  return stale ? facts.map(({ text }) => ({ text, tone: 'muted' })) : facts;
}

/** Its own facts, and then its pull request's. Each list starts a row. */
export function factsOf(app: App, { badges, unpushed, pr }: WorktreeView): Span[][] {
  const waitsForPush = unpushed !== null && unpushed > 0 && pr?.state !== 'merged';
  return [
    present([...badges, waitsForPush && { text: `${unpushed} unpushed`, tone: 'muted' }]),
    pr ? pullRequestFacts(app, pr) : [],
  ];
}

/** Puts facts side by side, in as many rows of this width as they need. */
export function factRows(facts: Span[], cols: number): Line[] {
  return inRows(facts, (row) => widthOf(row.map(({ text }) => text).join('  ')) <= cols).map((row) =>
    row.map((fact, index) =>
      index > 0 ? { ...fact, text: `  ${fact.text}` } : row.length > 1 ? fact : { ...fact, yields: 'truncate-end' },
    ),
  );
}
