import { z } from 'zod';
import { pressesEnter } from '../../../detect/signals/keys.ts';
import { relearnBeforeFinalMasking } from '../../../panes/env-files.ts';
import { maskText } from '../../../panes/masking.ts';
import type { Snapshot } from '../../../protocol/git-facts.ts';
import { abridged } from '../../../text/words.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Worktree } from '../../core/projects/worktree.ts';

/** An Enter that no turn has followed in this long did not start one. */
const UPTAKE_MS = 15_000;
/** How long an agent may go on looking idle after a message. */
const REACTION_MS = 2000;
/** An Enter goes ahead without its snapshot after this long, as git may have hung. */
const LONGEST_WAIT_MS = 5000;
const NOTICEABLE_MS = 500;
const MAX_PROMPT_LENGTH = 300;

export interface Turn {
  pane: Pane;
  worktree: Worktree;
  before: Snapshot;
  /** In milliseconds since 1970. */
  startedAt: number;
  /** The start of the prompt, as one line. It is set when the turn ends, if canopy saw one. */
  prompt?: string | undefined;
}

declare module '../../core/host.ts' {
  interface HostEvents {
    turnStarted: [turn: Turn];
    turnEnded: [turn: Turn, after: Snapshot];
  }
}

const latestOf = stateFor((_: Worktree): { snapshot?: Snapshot } => ({}));

/** Takes a snapshot without waiting for the worktree's queue, because the agent does not wait either. */
function snapshotNow(worktree: Worktree): Promise<Snapshot> {
  const snapshot = worktree.project.gitAtOnce('snapshot', worktree.where);
  // Whoever uses it hears of a failure.
  snapshot.catch(() => {});
  return snapshot;
}

/** Keeps a worktree's turns in order with each other and with its git jobs. */
const inOrder = ({ project, path, name }: Worktree, snapshot: Promise<Snapshot>, alsoAfter?: Promise<unknown>) =>
  project.host.worker.queues.run(`checkout ${path}`, { doing: `a snapshot of ${name}` }, async () => {
    await alsoAfter;
    return snapshot;
  });

/** A turn is seen some time after it starts, by when the agent may be writing. So the Enter waits for its snapshot. */
class EarlySnapshot {
  /** `sent` says that a message has been submitted since. */
  private taken: { snapshot: Promise<Snapshot>; at: number; sent: boolean } | undefined;
  /** The snapshot that git is still working on, and the wait for it, which may have run out already. */
  private running: { snapshot: Promise<Snapshot>; wait: Promise<void> } | undefined;

  constructor(
    private readonly pane: Pane,
    private readonly worktree: Worktree,
  ) {
    let typed = false;
    pane.on('input', (keys) => {
      if (!pressesEnter(keys)) {
        typed ||= !/^\x1b\[[IO]$/.test(keys);
        return;
      }
      if (this.taken && !this.taken.sent)
        Object.assign(this.taken, { at: performance.now(), sent: typed || /^[^\x1b\r]/.test(keys) });
      typed = false;
    });
  }

  /** Resolves when the agent may be set going. It returns nothing in a turn or at a dialog, where Enter starts none. */
  take(): Promise<void> | undefined {
    const { pane, taken } = this;
    if (!pane.agent || pane.monitor?.look().dialog || pane.monitor?.verdict.state === 'working') return undefined;
    // The agent may be at work on the last message already, and a new snapshot would hold its first edit.
    if (taken?.sent && performance.now() - taken.at < REACTION_MS) return undefined;
    this.running ??= this.run();
    this.taken = { snapshot: this.running.snapshot, at: performance.now(), sent: false };
    return this.running.wait;
  }

  /** The time that an agent takes to start, or spends at a dialog, does not age a snapshot. */
  renew(): void {
    if (this.taken) this.taken.at = performance.now();
  }

  claim(): Promise<Snapshot> | undefined {
    const { taken } = this;
    this.taken = undefined;
    return taken && performance.now() - taken.at < UPTAKE_MS ? taken.snapshot : undefined;
  }

  private run() {
    const { pane, worktree } = this;
    let lateSince: number | undefined;
    const taking = snapshotNow(worktree);
    const wait = new Promise<void>((resolve) => {
      const explain = setTimeout(() => {
        pane.badges.set('snapshot', { text: 'waits for git', tone: 'plain' });
        pane.project.host.changed();
      }, NOTICEABLE_MS);
      const release = () => {
        clearTimeout(explain);
        clearTimeout(limit);
        if (pane.badges.delete('snapshot')) pane.project.host.changed();
        resolve();
      };
      const limit = setTimeout(() => {
        lateSince = Date.now();
        release();
      }, LONGEST_WAIT_MS);
      void Promise.allSettled([taking]).then(() => {
        this.running = undefined;
        release();
      });
    });
    // Where the Enter has gone ahead, the snapshot may hold the agent's first edits, which have to come out again.
    const earlier = latestOf(worktree).snapshot;
    const snapshot = taking.then((late) =>
      lateSince === undefined
        ? late
        : worktree.project.gitAtOnce('backdateSnapshot', { ...worktree.where, late, earlier, since: lateSince }),
    );
    snapshot.catch(() => {});
    return { snapshot, wait };
  }
}

const turnsOf = stateFor((_: Pane): { open?: Promise<Turn | undefined>; early?: EarlySnapshot } => ({}));

const openTurnOf = carriedFor(
  'turn',
  z.object({
    prompt: z.string().optional(),
    begun: z.object({ before: z.custom<Snapshot>(), startedAt: z.number() }).optional(),
  }),
);

/** Snapshots an agent's worktree when a turn starts and when it ends. A turn goes on through its dialogs. */
export function register(host: Host): void {
  const start = async (pane: Pane, worktree: Worktree) => {
    const snapshot = turnsOf(pane).early?.claim() ?? snapshotNow(worktree);
    const turn = { pane, worktree, startedAt: Date.now(), before: await inOrder(worktree, snapshot) };
    if (turnsOf(pane).open) openTurnOf(pane).begun = { before: turn.before, startedAt: turn.startedAt };
    host.emit('turnStarted', turn);
    return turn;
  };
  const end = async (pane: Pane) => {
    const [started, worktree] = [turnsOf(pane).open, pane.worktree];
    if (!started || !worktree) return;
    const { prompt } = openTurnOf(pane);
    turnsOf(pane).open = undefined;
    Object.assign(openTurnOf(pane), { begun: undefined, prompt: undefined });
    // The turn may have put a key from its prompt in a `.env` file, and its checkpoint cannot be masked later.
    const relearnt = prompt ? relearnBeforeFinalMasking() : undefined;
    const [turn, after] = await Promise.all([started, inOrder(worktree, snapshotNow(worktree), relearnt)]);
    latestOf(worktree).snapshot = after;
    if (turn) host.emit('turnEnded', { ...turn, prompt: prompt && maskText(prompt) }, after);
  };

  host.on('prompted', (pane, text) => {
    const turn = openTurnOf(pane);
    // What the user adds during a turn is not what started it.
    if (!turnsOf(pane).open || !turn.prompt) turn.prompt = abridged(text, MAX_PROMPT_LENGTH);
  });
  host.on('paneAdded', (pane) => {
    if (!pane.worktree) return;
    const early = new EarlySnapshot(pane, pane.worktree);
    turnsOf(pane).early = early;
    pane.input.prepareTurnsWith(() => early.take());
    const { begun } = openTurnOf(pane);
    if (begun && pane.monitor) turnsOf(pane).open = Promise.resolve({ ...begun, pane, worktree: pane.worktree });
  });
  host.on('paneState', (pane, before) => {
    const { state, agent, worktree } = pane;
    if (!worktree) return;
    if (before === 'starting' || before === 'waiting') turnsOf(pane).early?.renew();
    // An agent that was typed into a shell may have been given a prompt on that command line.
    if (state === 'starting' && pane.isShell) void pane.input.beforeTurn();
    if (state !== 'working' && state !== 'waiting') void end(pane).catch(log);
    else if (state === 'working' && agent)
      turnsOf(pane).open ??= start(pane, worktree).catch((error) => void log(error));
  });
  host.on('paneClosed', (pane) => void end(pane).catch(log));
}
