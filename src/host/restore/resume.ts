import type { Environment } from '../../panes/environment.ts';
import { prepareLaunch } from '../panes/launch.ts';
import type { Pane } from '../panes/pane.ts';

/** Works out how to run a pane's program again, and returns what does it. */
export async function prepareResume(pane: Pane, env: Environment, cwd: string): Promise<() => void> {
  const launch = await prepareLaunch(pane.project.host, pane.program, env, cwd, { worktree: pane.worktree });
  return () => {
    pane.emulator.reset({ clear: pane.program.agent !== null });
    pane.start(launch);
  };
}
