import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { checkoutOf } from './checkout.ts';
import { showProgress } from './marks.ts';
import { type Notes, notebookOf } from './notebook.ts';

function note(worktree: Worktree, change: (notes: Notes) => void): void {
  notebookOf(checkoutOf(worktree))
    .then((notebook) => {
      change(notebook.notes);
      return notebook.save();
    })
    .catch(log);
}

function rememberTurns(host: Host): void {
  host.on('turnStarted', ({ worktree, before, startedAt }) =>
    note(worktree, (notes) => {
      notes.turn = { from: before.tree, to: null, startedAt };
    }),
  );
  host.on('turnEnded', ({ worktree, before, startedAt }, after) =>
    note(worktree, (notes) => {
      notes.workedMs += Date.now() - startedAt;
      if (startedAt >= (notes.turn?.startedAt ?? 0)) notes.turn = { from: before.tree, to: after.tree, startedAt };
    }),
  );
}

function followProgress(host: Host): void {
  host.on('worktreeChanged', (worktree) => void showProgress(checkoutOf(worktree)).catch(log));
}

/** A new worktree may have the name of one that was removed, and must not get its marks and comments. */
function startAfresh(host: Host): void {
  host.on('worktreeCreated', (worktree) => {
    const checkout = checkoutOf(worktree);
    notebookOf(checkout)
      .then((notebook) => notebook.clear())
      .then(() => showProgress(checkout))
      .catch(log);
  });
}

/** A tile has nothing to show once its worktree is gone. */
function closeTiles(host: Host): void {
  host.on('worktreeRemoved', ({ project, name }) => {
    const { workspace } = project;
    for (const surface of workspace.tabs.flatMap((tab) => tab.surfaces)) {
      if (surface === `diff:${name}` || surface.startsWith(`file:${name}:`)) workspace.remove(surface);
    }
    project.changed();
  });
}

export const reviewFollowers: ((host: Host) => void)[] = [rememberTurns, followProgress, startAfresh, closeTiles];
