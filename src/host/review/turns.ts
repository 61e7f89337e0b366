import type { Snapshot } from '../../protocol/git-facts.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Pane } from '../panes/pane.ts';
import type { Worktree } from '../projects/worktree.ts';

export interface Turn {
  pane: Pane;
  worktree: Worktree;
  before: Snapshot;
  /** In milliseconds since 1970. */
  startedAt: number;
}

/** Snapshots an agent's worktree when a turn starts and when it ends. A turn goes on through its dialogs. */
export function followTurns(host: Host): void {
  const open = new WeakMap<Pane, Promise<Turn | undefined>>();
  const snapshot = ({ project, path }: Worktree) => project.git('snapshot', { path });

  const start = async (pane: Pane, worktree: Worktree) => {
    const turn = { pane, worktree, startedAt: Date.now(), before: await snapshot(worktree) };
    host.emit('turnStarted', turn);
    return turn;
  };
  const end = async (pane: Pane) => {
    const started = open.get(pane);
    if (!started || !pane.worktree) return;
    open.delete(pane);
    const [turn, after] = await Promise.all([started, snapshot(pane.worktree)]);
    if (turn) host.emit('turnEnded', turn, after);
  };

  host.on('paneState', (pane) => {
    if (pane.state !== 'working' && pane.state !== 'waiting') void end(pane).catch(log);
    else if (pane.state === 'working' && pane.agent && pane.worktree && !open.has(pane)) {
      open.set(
        pane,
        start(pane, pane.worktree).catch((error) => void log(error)),
      );
    }
  });
  host.on('paneClosed', (pane) => void end(pane).catch(log));
}
