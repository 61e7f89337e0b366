import type { App } from '../core/app.ts';
import { openCheck, sendFailure } from '../features/setup/check-panel.ts';
import { openExisting } from '../features/setup/open-existing.ts';
import { openTrustDialog } from '../features/setup/trust-dialog.ts';
import { openTimeline } from '../features/timeline/timeline-view.ts';
import { type Action, targetWorktree } from './action.ts';

/** The pane if there is one, so that a failure goes to that agent among several. */
const checkTarget = (app: App): string => {
  const { name } = targetWorktree(app);
  return app.target.pane?.id ?? name;
};

export const setupActions: Action[] = [
  {
    name: 'open-existing',
    keys: ['O'],
    group: 'Agents',
    help: 'Open a branch or worktree that already exists',
    run: openExisting,
  },
  {
    name: 'trust',
    keys: ['T'],
    group: 'Agents',
    help: 'Show and approve the commands that this repository asks to run',
    run: openTrustDialog,
  },
  {
    name: 'check',
    keys: ['v'],
    group: 'Review',
    help: "Run the project's check in the worktree, or show its result",
    brief: 'check',
    run: (app) => openCheck(app, targetWorktree(app).name, checkTarget(app)),
  },
  {
    name: 'send-check',
    keys: ['V'],
    group: 'Review',
    help: "Send the worktree's failed check to its agent",
    run: (app) => sendFailure(app, checkTarget(app)),
  },
  {
    name: 'timeline',
    keys: ['t'],
    group: 'Review',
    help: 'Show what happened in the project, with the diff of each change',
    brief: 'timeline',
    run: openTimeline,
  },
];
