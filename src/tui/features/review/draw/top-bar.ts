import type { Rect } from '../../../../layout/rect.ts';
import { SCOPES, type Scope } from '../../../../protocol/diff.ts';
import { counted, PARKED, stateLook } from '../../../core/chrome/states.ts';
import { preferences } from '../preferences.ts';
import type { ReviewScreen } from '../review-screen.ts';
import type { Brush } from './code-row.ts';
import { lineCounts } from './file-look.ts';
import { Pen, type Stroke, shorten } from './pen.ts';

const SCOPE_NAMES: Record<Scope, string> = {
  branch: 'branch',
  uncommitted: 'uncommitted',
  turn: 'last turn',
  unseen: 'unseen',
};
const COLS_FOR_EVERY_SCOPE = 130;
const METER_COLS = 10;

function scopeStrokes(screen: ReviewScreen, cols: number): Stroke[] {
  const { query, base } = screen.source;
  const chosen = (text: string): Stroke => ({ text: ` ${text} `, tone: 'accent', bold: true, inverse: true });
  const named = (word: string, name: string): Stroke[] => [
    { text: ` ${word} `, tone: 'muted' },
    { text: shorten(name, Math.max(8, cols >> 2), 'start'), bold: true, press: () => screen.key('b') },
  ];
  if (query.range) return [chosen(shorten(query.range.label, cols >> 1, 'end'))];
  if (query.against) return [chosen('compare'), ...named('with', query.against)];
  const tabs = SCOPES.filter((scope) => scope === query.scope || cols >= COLS_FOR_EVERY_SCOPE).map((scope): Stroke => {
    if (scope === query.scope) return { ...chosen(SCOPE_NAMES[scope]), press: () => screen.key('s') };
    return { text: ` ${SCOPE_NAMES[scope]} `, tone: 'muted', press: () => screen.show({ scope }) };
  });
  return [...tabs, ...named('base', base)];
}

/** Whose work this is, what it is compared with, and how far the reader has got. */
export function drawTopBar({ canvas, palette }: Brush, rect: Rect, screen: ReviewScreen): void {
  const { source, app, viewport } = screen;
  const pen = new Pen(canvas, palette, rect);
  if (screen.fullScreen) pen.write({ text: ` ${shorten(screen.name, rect.cols >> 2, 'end')}`, bold: true });
  pen.write({ text: ' ' }, ...scopeStrokes(screen, rect.cols));
  if (preferences.ignoreWhitespace) pen.write({ text: '  -w', tone: 'warning', bold: true });

  const sections = source.diff ? viewport.sections : [];
  const viewed = sections.filter((section) => section.viewed === 'yes').length;
  const done = viewed === sections.length;
  const unsent = screen.comments.filter(({ sent }) => !sent).length;
  const filled = Math.floor((METER_COLS * viewed) / Math.max(1, sections.length));
  const pane = app.view.panes.find(({ worktree, agent }) => worktree === screen.worktree && agent);
  const parked = screen.worktreeView && !app.view.panes.some(({ worktree }) => worktree === screen.worktree);
  const state = pane ? stateLook(pane) : parked && PARKED;
  const muted = (text: string): Stroke => ({ text, tone: 'muted' });
  // From the right, the most wanted first: what does not fit is left off.
  const groups: (Stroke[] | false | undefined)[] = [
    sections.length > 0 && [{ text: `  ${viewed}/${sections.length} viewed`, tone: done ? 'good' : 'plain' }],
    sections.length > 0 &&
      rect.cols >= 110 && [{ text: `   ${'━'.repeat(filled)}`, tone: 'good' }, muted('─'.repeat(METER_COLS - filled))],
    unsent > 0 && [{ text: `  ${counted(unsent, 'comment')}`, tone: 'warning', press: () => screen.key('C') }],
    sections.length > 0 && [muted(' '), ...lineCounts(source.totals)],
    state && [{ text: `  ${state.mark} ${state.word}`, tone: state.tone }],
  ];
  pen.writeLast([muted(' ')]);
  for (const group of groups) if (group) pen.writeLast(group);
  if (screen.checking && source.diff) pen.write(muted(pen.room > 10 ? '  checking…' : ' …'));
}
