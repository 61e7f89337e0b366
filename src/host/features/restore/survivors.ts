import { setTimeout as delay } from 'node:timers/promises';
import { recogniseAgent } from '../../../agents/recognise.ts';
import { PANE_MARK } from '../../../panes/environment.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Pane } from '../../core/panes/pane.ts';

/** An agent whose terminal has just hung up may still be tidying. */
const GRACE_MS = 3000;
const POLL_MS = 250;

/** The pane's own program, or its agent. Other jobs that it left, such as a server, would not be started again. */
async function survivor({
  project: { host },
  mark,
  lastPid,
  program,
  conversation,
}: Pane): Promise<number | undefined> {
  const agent = host.agents.get(conversation?.agent ?? program.agent ?? '');
  const marked = await host.worker.run('treeProcesses', { root: -1, marker: `${PANE_MARK}=${mark}` });
  return marked.find(({ pid, argv }) => pid === lastPid || (agent && recogniseAgent([argv], [agent])))?.pid;
}

/** A program that outlived its terminal may be at work still, so it is neither ended unasked nor run twice. */
export async function refuseIfStillRunning(pane: Pane): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  for (let pid = await survivor(pane); pid !== undefined; pid = await survivor(pane)) {
    if (Date.now() > deadline) {
      throw new Refusal(
        `${pane.name} outlived the last host and still runs, as process ${pid}, with no terminal. ` +
          `"canopy restart ${pane.name}" ends it and starts it here.`,
      );
    }
    await delay(POLL_MS);
  }
}
