// What the timeline records: panes coming, going and changing state, and which files changed while they were there.

import type { PaneState } from '../../../protocol/pane-info.ts';
import type { TimelineEvent } from '../../../protocol/timeline.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { timelineOf } from './timeline.ts';

interface Trail {
  /** Its files as the timeline last accounted for them. */
  tree: string | undefined;
  /** The panes that have had a process there since. */
  present: Set<Pane>;
  /** Each agent in a turn, and the panes that have had a process there during it. */
  turns: Map<Pane, Set<Pane>>;
}

/** Kinds of entry for which canopy itself changed the worktree's files. */
const REWRITES = ['rewind', 'update', 'revert'];

const isLive = ({ state }: Pane) => state !== 'exited' && state !== 'asleep';
const livePanes = (worktree: Worktree) => new Set(worktree.panes.filter(isLive));
const namesOf = (panes: Iterable<Pane>, except?: Pane) =>
  [...panes].flatMap((pane) => (pane === except || pane.program.service ? [] : pane.name));
const sharedWith = (names: string[]) => (names.length > 0 ? { sharedWith: names } : {});

const trailOf = stateFor(
  (worktree: Worktree): Trail => ({ tree: undefined, present: livePanes(worktree), turns: new Map() }),
);

function recordFor(pane: Pane, event: Omit<TimelineEvent, 'pane' | 'worktree'>): void {
  const where = { pane: pane.name, worktree: pane.worktree?.name ?? null, agent: pane.agent?.name ?? null };
  timelineOf(pane.project).record({ ...where, ...event });
}

function recordState(pane: Pane, before: PaneState): void {
  const { state, exitCode, question } = pane;
  if (state === 'exited') recordFor(pane, { kind: 'exit', text: `exited with code ${exitCode}`, exitCode });
  else if (before === 'exited' || before === 'asleep')
    recordFor(pane, { kind: 'start', text: `started ${pane.programName} again` });
  // Each command in a shell would be two entries that say nothing.
  else if (state !== 'starting' && (pane.agent || state === 'waiting' || state === 'asleep'))
    recordFor(pane, { kind: 'state', text: question ? `${state}: ${question}` : state, state });
}

export function recordPanes(host: Host): void {
  let loading = true;
  void host.ready.then(() => {
    loading = false;
  });
  // Arguments are left out, as they may hold a secret.
  host.on('paneAdded', (pane) => loading || recordFor(pane, { kind: 'start', text: `started ${pane.programName}` }));
  host.prependListener('paneState', (pane, before) => loading || recordState(pane, before));
  host.on('paneClosed', (pane) => recordFor(pane, { kind: 'close', text: 'closed' }));
}

/** Records what no turn covers. It names a pane only if that one ran a command, and says who else was there. */
function account(worktree: Worktree, to: string, pane?: Pane): void {
  const trail = trailOf(worktree);
  const { tree: from, present } = trail;
  Object.assign(trail, { tree: to, present: livePanes(worktree) });
  if (from === undefined || from === to) return;
  const edit = { kind: 'edit', change: { from, to }, ...sharedWith(namesOf(present, pane)) };
  const { project, name } = worktree;
  if (pane) recordFor(pane, { ...edit, text: 'changed by the end of a command' });
  else timelineOf(project).record({ ...edit, pane: null, worktree: name, text: 'changed between turns' });
}

async function lookAt(worktree: Worktree, pane?: Pane): Promise<void> {
  const { tree } = await worktree.project.git('snapshot', { path: worktree.path });
  // An open turn will cover it.
  if (trailOf(worktree).turns.size === 0) account(worktree, tree, pane);
}

function noteArrival(pane: Pane): void {
  if (!pane.worktree || !isLive(pane)) return;
  const trail = trailOf(pane.worktree);
  for (const panes of [trail.present, ...trail.turns.values()]) panes.add(pane);
}

function recordEvent(project: Project, event: TimelineEvent): void {
  const { kind, change, pane } = event;
  const worktree = project.worktrees.find(({ name }) => name === event.worktree);
  const isRewrite = REWRITES.includes(kind);
  if (worktree && change && isRewrite && trailOf(worktree).turns.size === 0) {
    account(worktree, change.from);
    trailOf(worktree).tree = change.to;
  }
  // A checkpoint or a merge holds the work of whoever was there.
  const others = worktree && change && !isRewrite ? namesOf(worktree.panes).filter((name) => name !== pane) : [];
  timelineOf(project).record({ ...event, ...sharedWith(others) });
}

export function recordChanges(host: Host): void {
  host.on('paneAdded', noteArrival);
  host.on('paneState', (pane, before) => {
    noteArrival(pane);
    const { worktree, state } = pane;
    if (!worktree || (pane.agent && state !== 'exited')) return;
    const finished = state === 'exited' || (state === 'idle' && before !== 'starting');
    if (finished || before === 'asleep') void lookAt(worktree, pane.agent ? undefined : pane).catch(log);
  });
  host.on('worktreeCreated', (worktree) => {
    const { project, path, external } = worktree;
    // A snapshot would race with the first program, which may write at once.
    const first = external
      ? lookAt(worktree)
      : project.git('headTree', { path }).then((tree) => account(worktree, tree));
    first.catch(log);
  });
  host.on('turnStarted', ({ pane, worktree, before }) => {
    const { turns } = trailOf(worktree);
    if (turns.size === 0) account(worktree, before.tree);
    turns.set(pane, livePanes(worktree));
  });
  host.on('turnEnded', ({ pane, worktree, before, prompt }, after) => {
    const trail = trailOf(worktree);
    const others = namesOf(trail.turns.get(pane) ?? [], pane);
    trail.turns.delete(pane);
    Object.assign(trail, { tree: after.tree, present: livePanes(worktree) });
    recordFor(pane, {
      kind: 'turn',
      text: before.tree === after.tree ? 'finished a turn, with no files changed' : 'finished a turn',
      prompt,
      change: { from: before.tree, to: after.tree },
      ...sharedWith(others),
    });
  });
  host.on('timelineEvent', recordEvent);
}
