import { MAIN_CHECKOUT } from '../../protocol/diff.ts';
import type { App } from '../core/app.ts';
import { openComparison } from '../features/review/comparison.ts';
import { chooseFile } from '../features/review/files/path-hints.ts';
import { deskOf, openReview } from '../features/review/open.ts';
import type { Action } from './action.ts';

const checkoutOf = ({ target }: App): string => target.worktree?.name ?? MAIN_CHECKOUT;

export const reviewActions: Action[] = [
  {
    name: 'review',
    keys: ['r'],
    group: 'Review',
    help: "Review the focused worktree's changes",
    brief: 'review',
    run: (app) => openReview(app, checkoutOf(app)),
  },
  {
    name: 'open-file',
    keys: ['f'],
    group: 'Review',
    help: 'Open a file: one named on screen, or by fuzzy search',
    brief: 'open a file',
    run: (app) => chooseFile(deskOf(app), checkoutOf(app)),
  },
  {
    name: 'compare',
    keys: ['='],
    group: 'Review',
    help: 'Compare the worktrees: a table, and the diff between any two',
    run: (app) => openComparison(deskOf(app), app.target.worktree?.name),
  },
];
