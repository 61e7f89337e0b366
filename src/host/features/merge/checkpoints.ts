import type { Snapshot } from '../../../protocol/git-facts.ts';
import type { Checkpoint, Rewound } from '../../../protocol/merging.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { exists } from '../../../store/paths.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { pastConflictSentence } from '../../../text/reports.ts';
import { someOf } from '../../../text/words.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { bringBack } from '../removal/index.ts';
import type { Turn } from '../turns/index.ts';
import type { Operation } from './operation.ts';

export async function takeCheckpoint(
  worktree: Worktree,
  requester: Requester,
  label = 'On request',
): Promise<Checkpoint> {
  const checkpoint = await worktree.project.git('takeCheckpoint', { ...worktree.where, label }, requester);
  const { id, from, tree } = checkpoint;
  worktree.report({ kind: 'checkpoint', text: `${id}: ${label}`, change: { from, to: tree } });
  return checkpoint;
}

/** A worktree that was deleted by hand has to be there again before it can be rewound. */
export async function prepareRewind(worktree: Worktree, id: string, requester: Requester): Promise<void> {
  if (await exists(worktree.path)) return;
  const all = await worktree.project.git('listCheckpoints', worktree.where, requester);
  if (!all.some((each) => each.id === id))
    throw new UserError(`There is no checkpoint "${visibleText(id)}". "canopy checkpoints" lists them.`);
  await bringBack(worktree, requester);
}

export async function rewind(operation: Operation, order: CheckedParams<'checkpoint.rewind'>): Promise<Rewound> {
  const { worktree, warnings } = operation;
  const { name, base } = worktree;
  const { id, force } = order;
  operation.requireAtRest('a rewind');
  const plan = await operation.git('planRewind', { id, base });
  const { preview, work, files } = plan;
  if (order.commits && order.commits.join() !== preview.commits.join()) {
    throw new UserError(`The commits of ${name} have changed since you looked, so nothing was rewound. Look again.`);
  }
  if (preview.beyondReach.length > 0 && !force) {
    throw new UserError(
      `Checkpoint ${id} cannot bring back ${visibleText(someOf(preview.beyondReach))}: changed since, and too large for a checkpoint or a repository of its own. Use --force to rewind the other files.`,
    );
  }
  if (preview.conflicts.length > 0 && !force) {
    throw new UserError(`${pastConflictSentence(preview, base)} Use --force to go back to before that came in.`);
  }

  const head = typeof plan.head === 'string' ? plan.head : await operation.mergeCommit(plan.head, work.files.tree);
  operation.requireAtRest('a rewind');
  const { undo, ...applied } = await operation.git('applyRewind', { plan, head });
  warnings.push(...applied.warnings);
  if (preview.onlyFiles) warnings.push(preview.onlyFiles);
  if (preview.conflicts.length > 0) warnings.push(`${name} is behind ${base} again. "canopy update" brings it in.`);
  const text = `to checkpoint ${id}; ${undo.id} undoes it`;
  worktree.report({ kind: 'rewind', text, change: { from: undo.tree, to: files } });
  await worktree.refresh();
  return { ...preview, undo, warnings };
}

export function checkpointTurns(host: Host): void {
  const save = ({ pane, worktree, prompt }: Turn, files: Snapshot, when: string) =>
    worktree.project
      .git('checkpointTurn', { ...worktree.where, files, prompt, label: `${when} a turn of ${pane.name}` })
      // With no `change`: the turn's own entry lists the files.
      .then((made) => made && worktree.report({ kind: 'checkpoint', text: `${made.id}: ${made.label}` }, pane), log);
  host.on('turnStarted', (turn) => void save(turn, turn.before, 'Before'));
  host.on('turnEnded', (turn, after) => void save(turn, after, 'After'));
}
