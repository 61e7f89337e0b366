import { SCOPES, type Scope } from '../../../../protocol/diff.ts';
import { counted } from '../../../../text/words.ts';
import { stateLook } from '../../../core/chrome/states.ts';
import { shorten } from '../../../core/compositor/text.ts';
import { type Line, lineWidth, SPACER, type Span } from '../../../widgets/line.tsx';
import { isAlarm, pullRequestFacts } from '../../sidebar/index.ts';
import type { DiffSource } from '../diff-source.ts';
import { preferences, type Reader } from '../reader.ts';
import { fromRight, lineCounts } from './file-look.ts';

/** What the bar needs of a `ReviewScreen`. */
type Review = Reader & { source: DiffSource; checking: boolean; show(change: { scope: Scope }): unknown };

const SCOPE_NAMES: Record<Scope, string> = {
  branch: 'branch',
  uncommitted: 'uncommitted',
  turn: 'last turn',
  unseen: 'unseen',
};
const COLS_FOR_EVERY_SCOPE = 130;
const COLS_FOR_EVERY_FACT = 180;
const METER_COLS = 10;

function scopeSpans(screen: Review, cols: number): Span[] {
  const { query, base } = screen.source;
  const chosen = (text: string): Span => ({ text: ` ${text} `, tone: 'accent', bold: true, inverse: true });
  const named = (word: string, name: string): Span[] => [
    { text: ` ${word} `, tone: 'muted' },
    { text: shorten(name, Math.max(8, cols >> 2), 'start'), bold: true, press: () => screen.key('b') },
  ];
  if (query.range) return [chosen(shorten(query.range.label, Math.round(cols * 0.55), 'end'))];
  if (query.against) return [chosen('compare'), ...named('with', query.against)];
  const tabs = SCOPES.filter((scope) => scope === query.scope || cols >= COLS_FOR_EVERY_SCOPE).map((scope): Span => {
    if (scope === query.scope) return { ...chosen(SCOPE_NAMES[scope]), press: () => screen.key('s') };
    return { text: ` ${SCOPE_NAMES[scope]} `, tone: 'muted', press: () => screen.show({ scope }) };
  });
  return [...tabs, ...named('base', base)];
}

/** A review on the whole screen hides the card. A narrow bar has room for the number and the most pressing fact. */
function pullRequestSpans({ app, worktreeView }: Review, cols: number): Span[] {
  const [name, ...facts] = worktreeView?.pr ? pullRequestFacts(app, worktreeView.pr) : [];
  const shown = cols >= COLS_FOR_EVERY_FACT ? facts : [facts.find(isAlarm) ?? facts[0]];
  return [name, ...shown].flatMap((fact) => (fact ? { ...fact, text: `  ${fact.text}` } : []));
}

/** The bar that says whose work this is, what it is compared with, and how much of it has been viewed. */
export function topBar(screen: Review, cols: number): Line {
  const { source, app, viewport } = screen;
  const left: Line = [
    screen.fullScreen && { text: ` ${shorten(screen.name, cols >> 2, 'end')}`, bold: true },
    { text: ' ' },
    ...scopeSpans(screen, cols),
    preferences.ignoreWhitespace && { text: '  -w', tone: 'warning', bold: true },
  ];
  const sections = source.diff ? viewport.sections : [];
  const viewed = sections.filter((section) => section.viewed === 'yes').length;
  const done = viewed === sections.length;
  const conflicted = sections.filter(({ file }) => file?.conflicted).length;
  const unsent = screen.comments.filter(({ sent }) => !sent).length;
  const filled = Math.floor((METER_COLS * viewed) / Math.max(1, sections.length));
  const pane = app.view.panes.find(({ worktree, agent }) => worktree === screen.worktree && agent);
  const parked = screen.worktreeView && !app.view.panes.some(({ worktree }) => worktree === screen.worktree);
  const state = (pane || parked) && stateLook(pane);
  const muted = (text: string): Span => ({ text, tone: 'muted' });
  // The most useful group comes first, since those that do not fit are left off.
  const groups: (Span[] | false | undefined)[] = [
    conflicted > 0 && [{ text: `  ${conflicted} conflicted`, tone: 'bad', bold: true }],
    sections.length > 0 && [{ text: `  ${viewed}/${sections.length} viewed`, tone: done ? 'good' : 'plain' }],
    sections.length > 0 &&
      cols >= 110 && [{ text: `   ${'━'.repeat(filled)}`, tone: 'good' }, muted('─'.repeat(METER_COLS - filled))],
    unsent > 0 && [{ text: `  ${counted(unsent, 'comment')}`, tone: 'warning', press: () => screen.key('C') }],
    screen.fullScreen && pullRequestSpans(screen, cols),
    sections.length > 0 && [muted(' '), ...lineCounts(source.totals)],
    state && [{ text: `  ${state.mark} ${state.word}`, tone: state.tone }],
  ];
  const right = fromRight([[muted(' ')], ...groups], cols - lineWidth(left));
  const spare = cols - lineWidth([...left, ...right]);
  const checking = screen.checking && source.diff && spare > 1 && muted(spare > 10 ? '  checking…' : ' …');
  return [...left, checking, SPACER, ...right];
}
