import { MAIN_CHECKOUT } from '../../../protocol/diff.ts';
import type { App } from '../../core/app.ts';
import { REVIEW_KEYS, sectionsOf } from './commands/keys.ts';
import { openComparison } from './comparison.ts';
import { chooseFile } from './files/path-hints.ts';
import { ReviewManager } from './review-manager.ts';

export const reviewKeySections = sectionsOf(REVIEW_KEYS, (group) => `In review, with no prefix: ${group}`);

export function register(app: App): void {
  const manager = new ReviewManager(app);
  manager.follow(app.view);
  app.on('view', (before) => manager.follow(before));
  app.showDiff = (worktree, range) => manager.openReview(worktree, { range });
  app.handle('review', ({ worktree }) => manager.openReview(worktree?.name ?? MAIN_CHECKOUT));
  app.handle('open-file', ({ worktree }) => chooseFile(manager, worktree?.name ?? MAIN_CHECKOUT));
  app.handle('compare', ({ worktree }) => openComparison(manager, worktree?.name));
}
