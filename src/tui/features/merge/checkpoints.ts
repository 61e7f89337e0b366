import type { Checkpoint, RewindPreview } from '../../../protocol/merging.ts';
import { pastConflictSentence } from '../../../text/reports.ts';
import { abridged, counted, listOf, someOf } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { confirm } from '../../widgets/confirm.ts';
import { lineCounts } from '../../widgets/line.tsx';
import { pick } from '../../widgets/picker.ts';
import { whenAnswered, whenDone } from './waiting.ts';

const ID_COLS = 4;

const titleOf = ({ prompt, label }: Checkpoint) => prompt ?? label;
const isBeforeTurn = ({ label }: Checkpoint) => label.startsWith('Before a turn');

export function shortTime(at: string): string {
  const [day, time] = new Date(at).toLocaleString('sv').split(' ');
  return `${day === new Date().toLocaleDateString('sv') ? '' : `${day} `}${time}`;
}

export async function takeCheckpoint(app: App, worktree: string): Promise<void> {
  const { id, lacks } = await app.host.request('checkpoint.take', { worktree });
  app.say(`Saved checkpoint ${id} of ${worktree}.${lacks.length > 0 ? ` It lacks ${someOf(lacks)}.` : ''}`, 'good');
}

function describeRewind(preview: RewindPreview, base: string): string {
  const { id, label, prompt, lacks, commits, onlyFiles, conflicts } = preview;
  return [
    `This undoes the work since checkpoint ${id}, ${prompt ? `made after "${abridged(prompt, 60)}"` : `"${label}"`}. It is saved as a checkpoint first, so it can be brought back.`,
    commits.length > 0 && `It takes ${counted(commits.length, 'commit')} off the branch:\n${listOf(commits)}`,
    onlyFiles,
    conflicts.length > 0 && `${pastConflictSentence(preview, base)} So the worktree goes back to before that came in.`,
    lacks.length > 0 && `It cannot bring back ${someOf(lacks)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function offerRewind(app: App, worktree: string, { id }: Checkpoint): void {
  const base = app.view.worktrees.find(({ name }) => name === worktree)?.base ?? 'the base';
  whenAnswered(app, 'Working out the rewind…', app.host.request('checkpoint.preview', { worktree, id }), (preview) =>
    confirm(app, { title: `Rewind ${worktree}?`, text: describeRewind(preview, base), verb: 'rewind' }, () => {
      const request = app.host.request('checkpoint.rewind', { worktree, id, force: true, commits: preview.commits });
      whenDone(app, `Rewinding ${worktree}…`, request, ({ undo }) =>
        app.say(`Rewound ${worktree} to checkpoint ${id}. Checkpoint ${undo.id} undoes this.`, 'good'),
      );
    }),
  );
}

function offerUses(app: App, worktree: string, checkpoint: Checkpoint): void {
  const { id, from, tree } = checkpoint;
  const showDiff = () => app.showDiff(worktree, { from, to: tree, label: `checkpoint ${id}` });
  const items = [
    { label: 'Show its diff', detail: 'what changed since the checkpoint before', choose: showDiff },
    { label: 'Rewind', detail: 'undo the work since then', choose: () => offerRewind(app, worktree, checkpoint) },
  ];
  pick(app, { title: `Checkpoint ${id}: ${titleOf(checkpoint)}`, items });
}

export function listCheckpoints(app: App, worktree: string): void {
  whenAnswered(app, 'Reading the checkpoints…', app.host.request('checkpoint.list', { worktree }), (all) => {
    const items = all.reverse().map((checkpoint) => ({
      label: `${checkpoint.id.padEnd(ID_COLS)} ${titleOf(checkpoint)}`,
      tone: isBeforeTurn(checkpoint) ? ('muted' as const) : undefined,
      aside: [
        { text: '  ' },
        ...lineCounts(checkpoint),
        { text: `  ${shortTime(checkpoint.at)} `, tone: 'muted' as const },
      ],
      choose: () => offerUses(app, worktree, checkpoint),
    }));
    const take = {
      label: `${'new'.padEnd(ID_COLS)} Save the files as they are now`,
      tone: 'accent' as const,
      choose: () => takeCheckpoint(app, worktree),
    };
    pick(app, { title: `Checkpoints of ${worktree}`, items: [take, ...items] });
  });
}
