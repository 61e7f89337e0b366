import type { Snapshot } from '../../protocol/git-facts.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Pane } from '../panes/pane.ts';
import type { Worktree } from '../projects/worktree.ts';
import { checkoutOf } from './checkout.ts';

/** An Enter that no turn has followed in this long did not start one. */
const UPTAKE_MS = 15_000;
const ENDS_IN_ENTER = /(?<!\x1b)\r$|\x1b\[13u$/;

export interface Turn {
  pane: Pane;
  worktree: Worktree;
  before: Snapshot;
  /** In milliseconds since 1970. */
  startedAt: number;
}

/** It does not wait for the project's queue, as the agent does not. */
function snapshotNow(worktree: Worktree): Promise<Snapshot> {
  const snapshot = checkoutOf(worktree).read('snapshotInTurn', {});
  // Whoever uses it hears of a failure.
  snapshot.catch(() => {});
  return snapshot;
}

/** Keeps turns in order with each other and with the project's git jobs. */
const inOrder = ({ project }: Worktree, snapshot: Promise<Snapshot>) =>
  project.host.worker.inTurn(project.root, () => snapshot);

/** A turn is seen some time after the Enter that starts it, by when the agent may be writing. */
class HeadStart {
  private taken: { snapshot: Promise<Snapshot>; at: number } | undefined;
  private busy = false;

  constructor(pane: Pane, worktree: Worktree) {
    pane.on('input', (keys) => {
      if (!pane.agent || pane.state !== 'idle' || !ENDS_IN_ENTER.test(keys)) return;
      if (this.busy && this.taken) return;
      this.busy = true;
      const snapshot = snapshotNow(worktree);
      this.taken = { snapshot, at: performance.now() };
      void Promise.allSettled([snapshot]).then(() => {
        this.busy = false;
      });
    });
  }

  claim(): Promise<Snapshot> | undefined {
    const { taken } = this;
    this.taken = undefined;
    return taken && performance.now() - taken.at < UPTAKE_MS ? taken.snapshot : undefined;
  }
}

/** Snapshots an agent's worktree when a turn starts and when it ends. A turn goes on through its dialogs. */
export function followTurns(host: Host): void {
  const open = new WeakMap<Pane, Promise<Turn | undefined>>();
  const headStarts = new WeakMap<Pane, HeadStart>();

  const start = async (pane: Pane, worktree: Worktree) => {
    const snapshot = headStarts.get(pane)?.claim() ?? snapshotNow(worktree);
    const turn = { pane, worktree, startedAt: Date.now(), before: await inOrder(worktree, snapshot) };
    host.emit('turnStarted', turn);
    return turn;
  };
  const end = async (pane: Pane) => {
    const [started, worktree] = [open.get(pane), pane.worktree];
    if (!started || !worktree) return;
    open.delete(pane);
    const [turn, after] = await Promise.all([started, inOrder(worktree, snapshotNow(worktree))]);
    if (turn) host.emit('turnEnded', turn, after);
  };

  host.on('paneState', (pane) => {
    const { state, agent, worktree } = pane;
    if (!worktree) return;
    if (!headStarts.has(pane)) headStarts.set(pane, new HeadStart(pane, worktree));
    if (state !== 'working' && state !== 'waiting') void end(pane).catch(log);
    else if (state === 'working' && agent && !open.has(pane)) {
      open.set(
        pane,
        start(pane, worktree).catch((error) => void log(error)),
      );
    }
  });
  host.on('paneClosed', (pane) => void end(pane).catch(log));
}
