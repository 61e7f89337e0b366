import type { App } from '../../core/app.ts';
import { Desk } from './desk.ts';
import type { FixedRange } from './diff-source.ts';
import { FileViewer } from './files/file-viewer.ts';
import { ReviewScreen } from './review-screen.ts';

const desks = new WeakMap<App, Desk>();

export function deskOf(app: App): Desk {
  const desk =
    desks.get(app) ??
    new Desk(app, {
      review: (...args) => new ReviewScreen(...args),
      viewer: (...args) => new FileViewer(...args),
    });
  desks.set(app, desk);
  return desk;
}

/** Opens a worktree's review, or with a range, the diff between two of its trees. */
export const openReview = (app: App, worktree: string, range?: FixedRange): void =>
  deskOf(app).openReview(worktree, { range });

/** Keeps a reader behind every review and file tile. */
export function fillTiles(app: App): void {
  deskOf(app).follow(app.view);
  app.on('view', (before) => deskOf(app).follow(before));
}
