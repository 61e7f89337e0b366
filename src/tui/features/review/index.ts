import { MAIN_CHECKOUT } from '../../../protocol/diff.ts';
import type { App } from '../../core/app.ts';
import { REVIEW_KEYS, sectionsOf } from './commands/keys.ts';
import { openComparison } from './comparison.ts';
import { chooseFile } from './files/path-hints.ts';
import { deskOf, fillTiles, openReview } from './open.ts';

export { openReview };

export const reviewKeySections = sectionsOf(REVIEW_KEYS, (group) => `In review, with no prefix: ${group}`);

export function register(app: App): void {
  fillTiles(app);
  app.handle('review', ({ worktree }) => openReview(app, worktree?.name ?? MAIN_CHECKOUT));
  app.handle('open-file', ({ worktree }) => chooseFile(deskOf(app), worktree?.name ?? MAIN_CHECKOUT));
  app.handle('compare', ({ worktree }) => openComparison(deskOf(app), worktree?.name));
}
