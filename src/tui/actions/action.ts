import type { PaneView, WorktreeView } from '../../protocol/view.ts';
import { Refusal } from '../../store/refusal.ts';
import type { App } from '../core/app.ts';

export const GROUPS = ['Agents', 'Review', 'Panes', 'Layout', 'Tabs and projects', 'Other'] as const;

/** One thing that a user can do. The keys, the palette, the help screen and docs/keys.md all come from these records. */
export interface Action {
  name: string;
  /** After the prefix. With none, it is in the palette only. */
  keys: string[];
  group: (typeof GROUPS)[number];
  help: string;
  /** A word or two for the menu that follows the prefix. Actions with the same one share a line; with none, it is left out. */
  brief?: string;
  /** What tmux calls it, so that the palette finds it by that name too. */
  tmux?: string;
  /** Its key can be pressed again without the prefix. */
  repeats?: true;
  /** It works where the focus is, as every layout action does, so from the sidebar it goes to the chosen pane first. */
  inPlace?: true;
  /** It leaves open whatever lies over the grid. */
  overOverlays?: true;
  /** `argument` is the key that was pressed, or whatever another caller of `App.run` gives. */
  run(app: App, argument?: string): unknown;
}

export function targetPane({ target }: App): PaneView {
  if (target.pane) return target.pane;
  throw new Refusal('That needs a pane, and none is chosen.');
}

export function targetWorktree({ target }: App): WorktreeView {
  if (target.worktree) return target.worktree;
  throw new Refusal(`${target.pane?.name ?? 'This'} has no worktree of its own. Choose an agent's pane first.`);
}
