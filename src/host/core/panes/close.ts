import { PANE_MARK } from '../../../panes/environment.ts';
import type { Claim } from '../../../panes/processes/attribution.ts';
import type { EndedProcess } from '../../../protocol/processes.ts';
import { log } from '../log.ts';
import type { Pane } from './pane.ts';

export const claimOf = ({ pty, mark, worktree }: Pane) =>
  ({ root: pty?.pid ?? -1, marker: `${PANE_MARK}=${mark}`, directory: worktree?.path }) satisfies Claim;

/** Runs a job again if it fails, because the worker may have died and the next one may succeed. */
const twice = <Result>(job: () => Promise<Result>) => job().catch(job).catch(log);

/** Ends a pane's processes, and resolves to those that it ended besides the pane's own. */
async function endAndName(pane: Pane): Promise<EndedProcess[]> {
  const { worker } = pane.project.host;
  const { root, marker } = claimOf(pane);
  // The processes are found first, because after the hang-up they no longer share a parent or a session.
  const found = (await twice(() => worker.run('treeProcesses', { root, marker }))) ?? [];
  pane.detachProcess();
  if (found.length > 0) await twice(() => worker.run('endTree', { found, marker }));
  return found.filter(({ pid }) => pid !== root).map(({ pid, argv }) => ({ pid, command: argv.join(' ') }));
}

/** Ends a pane's process and all that it has certainly started. They are asked to end before they are killed. */
export async function endProcesses(pane: Pane): Promise<void> {
  await endAndName(pane);
}

/** Removes a pane and ends its processes. Its worktree is not touched. */
export function closePane(pane: Pane): Promise<EndedProcess[]> {
  const ended = endAndName(pane);
  pane.project.removePane(pane);
  return ended;
}
