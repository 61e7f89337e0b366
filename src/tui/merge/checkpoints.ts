import { type Checkpoint, someOf } from '../../protocol/merging.ts';
import type { App } from '../app.ts';
import { confirm } from '../dialogs/confirm.tsx';
import { pick } from '../dialogs/picker.ts';
import { openReview } from '../review/open.ts';
import { whenAnswered } from './waiting.ts';

export function shortTime(at: string): string {
  const [day, time] = new Date(at).toLocaleString('sv').split(' ');
  return `${day === new Date().toLocaleDateString('sv') ? '' : `${day} `}${time}`;
}

export async function takeCheckpoint(app: App, worktree: string): Promise<void> {
  const { id, lacks } = await app.host.request('checkpoint.take', { worktree });
  app.say(`Saved checkpoint ${id} of ${worktree}.${lacks.length > 0 ? ` It lacks ${someOf(lacks)}.` : ''}`, 'good');
}

function offerRewind(app: App, worktree: string, { id, label, lacks }: Checkpoint): void {
  const untouched = lacks.length > 0 ? ` It cannot bring back ${someOf(lacks)}.` : '';
  const text = `This puts the files back as they were at checkpoint ${id}, "${label}". They are saved as a checkpoint first, so it can be undone.${untouched}`;
  confirm(app, { title: `Rewind ${worktree}?`, text, verb: 'rewind' }, async () => {
    const { undo, warnings } = await app.host.request('checkpoint.rewind', { worktree, id, force: true });
    app.say(`Rewound ${worktree} to checkpoint ${id}. Checkpoint ${undo.id} undoes this.`, 'good');
    for (const warning of warnings) app.say(warning, 'warning');
  });
}

function offerUses(app: App, worktree: string, checkpoint: Checkpoint): void {
  const { id, from, tree, label } = checkpoint;
  pick(app, {
    title: `Checkpoint ${id}: ${label}`,
    items: [
      {
        label: 'Show its diff',
        detail: 'what changed since the checkpoint before',
        choose: () => openReview(app, worktree, { from, to: tree, label: `checkpoint ${id}` }),
      },
      {
        label: 'Rewind',
        detail: 'put the files back as they were',
        choose: () => offerRewind(app, worktree, checkpoint),
      },
    ],
  });
}

export function listCheckpoints(app: App, worktree: string): void {
  whenAnswered(app, 'Reading the checkpoints…', app.host.request('checkpoint.list', { worktree }), (all) => {
    const items = all.reverse().map((checkpoint) => ({
      label: checkpoint.id,
      detail: checkpoint.label,
      aside: shortTime(checkpoint.at),
      choose: () => offerUses(app, worktree, checkpoint),
    }));
    const take = {
      label: 'new',
      detail: 'Save the files as they are now',
      choose: () => takeCheckpoint(app, worktree),
    };
    pick(app, { title: `Checkpoints of ${worktree}`, items: [take, ...items] });
  });
}
