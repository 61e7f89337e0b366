import { RESTORABLE_DAYS, type Removed } from '../../../protocol/merging.ts';
import { UserError } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { ask } from '../../widgets/ask.ts';
import { confirm } from '../../widgets/confirm.ts';
import { pick } from '../../widgets/picker.ts';
import { shortTime } from './checkpoints.ts';
import { whenAnswered } from './waiting.ts';

const RESTORABLE = `can be restored for ${RESTORABLE_DAYS} days`;

/** Reports a removal once it is done. Keys do not wait for it, since ending processes can take seconds. */
function reportRemoval(app: App, request: Promise<Removed | Removed[]>): void {
  request.then((result) => {
    const names = [result].flat().map(({ name }) => name);
    const [palette] = app.keymap.hints({ palette: '' });
    const how = palette ? `${palette[0]} restore-worktree` : '"canopy restore"';
    const them = names.length === 1 ? 'it' : 'them';
    app.say(`Removed ${names.join(', ')}. For ${RESTORABLE_DAYS} days, ${how} brings ${them} back.`, 'good');
  }, app.fail);
}

const panesOf = (app: App, worktrees: string[]) =>
  app.view.panes.filter(({ worktree }) => worktree !== null && worktrees.includes(worktree));

function closes(app: App, worktrees: string[]): string {
  const names = panesOf(app, worktrees).map(({ name }) => name);
  return names.length > 0 ? `This closes ${names.join(', ')}. ` : '';
}

/** Removes a merged worktree. If it has several panes, this asks first; without `mayAsk`, the host refuses. */
export function removeMerged(app: App, name: string, mayAsk: boolean): void {
  const [pane, ...others] = panesOf(app, [name]);
  if (others.length > 0 && mayAsk) return startRemoval(app, name);
  reportRemoval(app, app.host.request('worktree.remove', { worktree: pane?.id ?? name }));
}

export function startRemoval(app: App, worktree: string): void {
  whenAnswered(app, `Looking at ${worktree}…`, app.host.request('worktree.unmerged', { worktree }), (unmerged) => {
    const force = unmerged.length > 0;
    const state = force ? `It has unmerged work: ${unmerged.join('; ')}.` : 'It has no unmerged work.';
    const text = `${state}\n\n${closes(app, [worktree])}The worktree ${RESTORABLE}.`;
    confirm(app, { title: `Remove ${worktree}?`, text, verb: 'remove it' }, () =>
      reportRemoval(app, app.host.request('worktree.remove', { worktree, force, closePanes: true })),
    );
  });
}

export function keepAttempt(app: App, worktree: string): void {
  const known = app.view.worktrees.map(({ name }) => name).filter((name) => name !== worktree);
  if (known.length === 0)
    throw new UserError(`${worktree} is the only worktree, so there is no other attempt to remove.`);
  const removeThese = (list: string) => {
    const others = list.split(/[\s,]+/).filter(Boolean);
    if (others.length === 0 || others.some((name) => !known.includes(name)))
      throw new UserError(`Name some of the other worktrees: ${known.join(', ')}.`);
    const text = `This removes ${others.join(', ')}, unmerged work included.\n\n${closes(app, others)}Each ${RESTORABLE}.`;
    confirm(app, { title: `Keep only ${worktree}?`, text, verb: 'remove them' }, () =>
      reportRemoval(app, app.host.request('worktree.keep', { worktree, others, closePanes: true })),
    );
  };
  whenAnswered(app, 'Looking for other attempts…', app.host.request('worktree.attempts', { worktree }), (attempts) => {
    const title = `Keep ${worktree}, and remove`;
    ask(app, { title, value: attempts.join(', '), placeholder: known.join(', '), verb: 'go on' }, removeThese);
  });
}

async function restore(app: App, id: string): Promise<void> {
  const { name } = await app.host.request('worktree.restore', { name: id });
  app.say(`Restored ${name}. Choose it in the sidebar to reopen it.`, 'good');
}

export function listRemoved(app: App): void {
  whenAnswered(app, 'Reading the list…', app.host.request('worktree.removed', {}), (removed) => {
    if (removed.length === 0) return app.say(`No worktree was removed in the last ${RESTORABLE_DAYS} days.`);
    const items = removed.reverse().map(({ id, name, branch, at }) => ({
      label: name,
      detail: branch ?? '',
      aside: shortTime(at),
      choose: () => restore(app, id),
    }));
    return pick(app, { title: 'Restore a worktree', items });
  });
}
