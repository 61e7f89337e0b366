import { PANE_MARK } from '../../../panes/environment.ts';
import type { Claim } from '../../../panes/processes/attribution.ts';
import type { EndedProcess } from '../../../protocol/processes.ts';
import { log } from '../log.ts';
import type { Pane } from './pane.ts';

export const claimOf = ({ pty, mark, worktree }: Pane) =>
  ({ root: pty?.pid ?? -1, marker: `${PANE_MARK}=${mark}`, directory: worktree?.path }) satisfies Claim;

/** Should the worker die over it, the second try goes to a new one. */
const twice = <Result>(job: () => Promise<Result>) => job().catch(job).catch(log);

/** Resolves to what it ended besides the pane's own process. */
async function endAndName(pane: Pane): Promise<EndedProcess[]> {
  const { worker } = pane.project.host;
  const { root, marker } = claimOf(pane);
  // They are found first: the hang-up breaks the ties of descent and session.
  const found = (await twice(() => worker.run('treeProcesses', { root, marker }))) ?? [];
  pane.detachProcess();
  if (found.length > 0) await twice(() => worker.run('endTree', { found, marker }));
  return found.filter(({ pid }) => pid !== root).map(({ pid, argv }) => ({ pid, command: argv.join(' ') }));
}

/** Ends a pane's process and all that is certainly its own, politely first. */
export async function endProcesses(pane: Pane): Promise<void> {
  await endAndName(pane);
}

/** Its files stay as they are. */
export function closePane(pane: Pane): Promise<EndedProcess[]> {
  const ended = endAndName(pane);
  pane.project.removePane(pane);
  return ended;
}
