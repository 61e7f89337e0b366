import { expect, test } from 'vitest';
import { askedAbout } from '../../src/tui/core/summaries.ts';
import { detailOf } from '../../src/tui/features/inbox/detail.ts';
import { needsOf } from '../../src/tui/features/inbox/needs.ts';
import { needRow } from '../../src/tui/features/sidebar/card.ts';
import { factRows, factsOf } from '../../src/tui/features/sidebar/worktree-facts.ts';
import { shortenName } from '../../src/tui/widgets/line.tsx';

const app = { keymap: { hints: (labels) => Object.values(labels).map((does) => ['C-b X', does]) } };
const OPEN = { number: 7, state: 'open', checks: 'none', review: 'none', unresolved: 0, conflict: false, stale: false };

const rowsOf = (pr, unpushed = 0) =>
  factsOf(app, { badges: [], unpushed, pr: { ...OPEN, ...pr } })
    .flatMap((facts) => factRows(facts, 26))
    .map((row) => row.map(({ text }) => text).join(''));

test("a pull request's facts wrap to the sidebar, and a merged one offers removal", () => {
  const troubled = { state: 'draft', checks: 'failing', review: 'changes_requested', unresolved: 2, conflict: true };
  expect(rowsOf(troubled, 1)).toEqual([
    '1 unpushed',
    '#7 draft  ✗ checks failed',
    'changes requested',
    'conflicts  2 threads',
  ]);
  expect(rowsOf({ ...troubled, state: 'merged' }, 3)).toEqual(['#7 merged  C-b X removes']);
  expect(rowsOf({ checks: 'passing', stale: true })).toEqual(['#7 (old)  ✓ checks']);
});

test('a subject that was not read in full, or has several lines, never passes for a shorter command', () => {
  const about = (subject, blind) => askedAbout({ question: 'Run it?', dialog: { subject, blind } }).text;
  expect(about('ls\nrm -r src', false)).toBe('ls ↵ rm -r src');
  expect(about('ls', true)).toBe('ls…');
  expect(about(null, true)).toBe('Run it?');
});

test('a waiting card names its subject once', () => {
  const row = (question) => needRow({ question, dialog: { subject: 'ls' } }, 40).map(({ text }) => text);
  expect(row('Run this command?')).toEqual(['ls', ' · Run this command?']);
  expect(row('Run this command? ls')).toEqual(['ls']);
});

test("the inbox leaves no label behind when it moves a dialog's subject up", () => {
  const text = ['Edit this?', 'Reason:', 'To add tax', 'Destination:', 'src/tax.js'];
  const dialog = { question: 'Edit this?', subject: 'src/tax.js', text, options: [] };
  const lines = detailOf({ pane: { dialog } }).map((line) => line.text);
  expect(lines).toEqual(['Edit this?', 'src/tax.js', '', 'Reason:', 'To add tax']);
});

test('names that a cut would make equal keep their last word', () => {
  const names = ['fix-failing-cart-claude', 'fix-failing-cart-codex', 'round-every-total'];
  expect(names.map((name) => shortenName(name, 13, names))).toEqual([
    'fix-fa…claude',
    'fix-fai…codex',
    'round-every-…',
  ]);
});

test('the longest wait in any project comes first, then pull requests, then finished panes', () => {
  const pane = (id, state, since) => ({ id, state, since, unseen: state === 'idle' });
  const machine = { isUnreachable: false };
  const needs = needsOf([
    {
      root: '/a',
      machine,
      members: [pane('done', 'idle', 1), pane('later', 'waiting', 3)],
      news: [{ worktree: 'failed' }],
    },
    { root: '/b', machine, members: [pane('busy', 'working', 0), pane('sooner', 'waiting', 2)], news: [] },
  ]);
  expect(needs.map(({ pane, news }) => pane?.id ?? news.worktree)).toEqual(['sooner', 'later', 'failed', 'done']);
});
