import type { View } from '../../../protocol/view.ts';
import type { App } from '../../core/app.ts';
import { startMerge } from './merging.ts';
import { choosePullRequest } from './pickers.ts';
import { startProposal } from './proposing.ts';
import { showFeedback } from './quoted-prompt.ts';

export { chooseIssue } from './pickers.ts';

/** A dialog could take keys that were meant for a pane, so a merge that somebody else made gets only a notice. */
function noticeMerges(app: App, before: View): void {
  if (before.project.root !== app.view.project.root) return;
  for (const { name, pr } of app.view.worktrees) {
    const was = before.worktrees.find((worktree) => worktree.name === name)?.pr;
    if (pr?.state !== 'merged' || was?.number !== pr.number || was.state === 'merged') continue;
    const [hint] = app.keymap.hints({ 'remove-worktree': '' });
    app.say(
      `#${pr.number} has been merged. ${hint ? `${hint[0]} in ${name}` : `"canopy rm ${name}"`} removes its worktree.`,
      'good',
    );
  }
}

export function register(app: App): void {
  // Review passes the tree that is on screen, so that nothing else is committed or merged.
  app.handle('pull-request', ({ worktree, argument: tree }) => startProposal(app, worktree, tree));
  app.handle('merge-pull-request', ({ worktree, argument: tree }) => startMerge(app, worktree, tree));
  app.handle('send-feedback', ({ worktree, pane }) => showFeedback(app, pane?.id ?? worktree.name));
  app.handle('open-pull-request', () => choosePullRequest(app));
  app.on('view', (before) => noticeMerges(app, before));
}
