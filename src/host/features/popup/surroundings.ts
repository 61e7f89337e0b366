// What a popup or a bound command line is told about the pane that has the focus.
import { stat } from 'node:fs/promises';
import type { Environment } from '../../../panes/environment.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { findPane, worktreeNamed } from '../../core/projects/lookup.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { splitDirectory } from '../restore/index.ts';

export interface Surroundings {
  pane: Pane | undefined;
  worktree: Worktree | undefined;
  /** The top of the worktree, or of the main checkout. */
  top: string;
  /** Where the pane is now, unless that is gone or outside its worktree. */
  cwd: string;
  variables: Environment;
}

const isDirectory = async (path: string) => (await stat(path).catch(() => undefined))?.isDirectory() === true;

/** `focus` names a pane or a worktree. Without it, this describes the main checkout. */
export async function surroundingsOf(project: Project, focus: string | undefined): Promise<Surroundings> {
  const pane = focus === undefined ? undefined : findPane(project, focus);
  const worktree = pane || focus === undefined ? pane?.worktree : worktreeNamed(project, focus);
  const top = worktree && (await isDirectory(worktree.path)) ? worktree.path : project.checkout;
  const cwd = pane ? await splitDirectory(pane) : top;
  const variables = {
    CANOPY_PROJECT: project.checkout,
    CANOPY_PANE_PATH: cwd,
    ...(pane && { CANOPY_PANE: pane.id, CANOPY_PANE_NAME: pane.name }),
    ...(worktree && { CANOPY_WORKTREE: worktree.path, CANOPY_PORT: `${worktree.port}` }),
    ...(worktree?.branch && { CANOPY_BRANCH: worktree.branch }),
  };
  return { pane, worktree, top, cwd, variables };
}
