import type { Snapshot } from '../../protocol/git-facts.ts';
import type { Checkpoint, Rewound } from '../../protocol/merging.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import type { Worktree } from '../projects/worktree.ts';
import type { Turn } from '../review/turns.ts';
import type { Requester } from '../socket/requester.ts';
import { report, requireAtRest, whereIs } from './subject.ts';

export async function takeCheckpoint(
  worktree: Worktree,
  requester: Requester,
  label = 'On request',
): Promise<Checkpoint> {
  const checkpoint = await worktree.project.git('takeCheckpoint', { ...whereIs(worktree), label }, requester);
  const { id, from, tree } = checkpoint;
  report(worktree, { kind: 'checkpoint', text: `${id}: ${label}`, change: { from, to: tree } });
  return checkpoint;
}

export async function rewind(worktree: Worktree, id: string, force: boolean, requester: Requester): Promise<Rewound> {
  requireAtRest(worktree, 'a rewind');
  const rewound = await worktree.project.git(
    'rewind',
    { ...whereIs(worktree), id, force, base: worktree.base },
    requester,
  );
  const change = { from: rewound.undo.tree, to: rewound.tree };
  report(worktree, { kind: 'rewind', text: `to checkpoint ${id}; ${rewound.undo.id} undoes it`, change });
  await worktree.refresh();
  return rewound;
}

export function checkpointTurns(host: Host): void {
  const save = ({ pane, worktree }: Turn, files: Snapshot, when: string) =>
    worktree.project
      .git('checkpointTurn', { ...whereIs(worktree), files, label: `${when} a turn of ${pane.name}` })
      // With no `change`: the turn's own entry lists the files.
      .then((made) => made && report(worktree, { kind: 'checkpoint', text: `${made.id}: ${made.label}` }, pane), log);
  host.on('turnStarted', (turn) => void save(turn, turn.before, 'Before'));
  host.on('turnEnded', (turn, after) => void save(turn, after, 'After'));
}
