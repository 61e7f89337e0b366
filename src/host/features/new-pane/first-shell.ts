// An empty project opens on a shell, so that there is something to type into. The first agent takes its place.
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { closePane } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';

const FOCUS_REPORTS = ['\x1b[I', '\x1b[O'];

const untouchedOf = stateFor((_: Project): { shell?: Pane | undefined } => ({}));

/** It has the name that canopy gave it, and runs nothing, not even from its start-up files. */
const isAsOpened = ({ name, colour, marked, agent, state }: Pane) =>
  name === 'shell' && !colour && !marked && !agent && (state === 'idle' || state === 'starting');

export function replaceFirstShell(host: Host): void {
  host.on('paneAdded', (pane) => {
    const { project, program, worktree } = pane;
    const untouched = untouchedOf(project);
    const { shell } = untouched;
    untouched.shell = undefined;
    if (shell && !shell.closed && isAsOpened(shell) && (program.agent !== null || worktree)) void closePane(shell);
    else if (project.panes.length === 1 && pane.isShell && !worktree && project.workspace.occupied) {
      untouched.shell = pane;
      const touch = (keys: string) => {
        if (FOCUS_REPORTS.includes(keys)) return;
        pane.off('input', touch);
        if (untouched.shell === pane) untouched.shell = undefined;
      };
      pane.on('input', touch);
    }
  });
}
