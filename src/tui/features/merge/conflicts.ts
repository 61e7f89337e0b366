import type { Conflict } from '../../../protocol/merging.ts';
import { counted, someOf } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { confirm } from '../../widgets/confirm.ts';
import { pick } from '../../widgets/picker.ts';
import { ConflictView } from './conflict-view.ts';
import { whenAnswered } from './waiting.ts';

interface Clash {
  worktree: string;
  base: string;
  files: string[];
  rebase?: boolean;
}

/** Offers to have the worktree's agent resolve the conflicts. Without `mayAsk`, it only reports them. */
export function offerToResolve(app: App, clash: Clash, mayAsk = true): void {
  const { worktree, base, files, rebase } = clash;
  const found = `${worktree} conflicts with ${base} in ${someOf(files)}. Nothing was changed.`;
  if (!mayAsk) return app.say(found, 'bad');
  const hasAgent = app.view.panes.some((pane) => pane.worktree === worktree && pane.agent && pane.state !== 'exited');
  const byHand = `Run "git ${rebase ? 'rebase' : 'merge'} ${base}" in its worktree to resolve that yourself. Review then shows each conflict.`;
  if (!hasAgent) return app.say(`${found} ${byHand}`, 'bad');
  confirm(
    app,
    { title: 'Conflict', text: `${found}\n\n${byHand}`, verb: 'ask its agent to resolve that' },
    async () => {
      const { pane } = await app.host.request('conflicts.delegate', clash);
      app.say(`Asked ${pane} to ${rebase ? 'rebase onto' : 'merge'} ${base} and resolve the conflicts.`);
    },
  );
}

function show(app: App, conflict: Conflict): void {
  const { a, b, tree, files, withBase } = conflict;
  const resolve = withBase ? () => offerToResolve(app, { worktree: a, base: b, files }) : undefined;
  whenAnswered(app, 'Reading the conflicts…', app.host.request('conflicts.hunks', { tree, files }), (hunks) =>
    app.open(new ConflictView(app, conflict, hunks, resolve)),
  );
}

/** Lists the forecast conflicts, with those of the chosen worktree first. */
export function listConflicts(app: App, chosen: string | undefined): void {
  whenAnswered(app, 'Looking for conflicts…', app.host.request('conflicts.list', {}), ({ conflicts, unknown }) => {
    for (const { name, why } of unknown) app.say(`No forecast for ${name}. ${why}`, 'warning');
    const [only] = conflicts;
    if (!only) return app.say('No conflicts found.');
    if (conflicts.length === 1) return show(app, only);
    const concerns = ({ a, b }: Conflict) => Number(a === chosen || b === chosen);
    const items = conflicts
      .sort((one, other) => concerns(other) - concerns(one))
      .map((conflict) => ({
        label: `${conflict.a} and ${conflict.b}`,
        detail: someOf(conflict.files),
        aside: counted(conflict.files.length, 'file'),
        choose: () => show(app, conflict),
      }));
    return pick(app, { title: 'Conflicts', items });
  });
}
