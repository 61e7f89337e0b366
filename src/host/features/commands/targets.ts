// Spells out `all` and lists, for a command that does its work for each in turn.
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { someOf } from '../../../text/words.ts';
import { isStrangersBranch } from '../../core/projects/create-worktree.ts';
import { findPane, panesNamed, worktreeNamed } from '../../core/projects/lookup.ts';
import type { Project } from '../../core/projects/project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';

/** Closing, restarting or removing the command's own pane ends the command, so that comes last. */
const withLast = <Item>(items: Item[], isOwn: (item: Item) => boolean): Item[] =>
  items.toSorted((a, b) => Number(isOwn(a)) - Number(isOwn(b)));

/** How many worktrees lie between this one and a base that is no worktree's branch. */
function heightOf(worktree: Worktree): number {
  const stack = new Set([worktree]);
  for (const { base, project } of stack) {
    const below = project.worktrees.find(({ branch }) => branch === base);
    if (below) stack.add(below);
  }
  return stack.size - 1;
}

const isStrangers = ({ stranger, branch }: Worktree) => stranger || isStrangersBranch(branch ?? undefined);

/** A stranger's pull request was opened to be read, so it is shipped only when it is named. */
function ownWorktrees({ worktrees }: Project, names: string[], { client }: Context): Worktree[] {
  const leftOut = worktrees.filter((each) => isStrangers(each) && !names.includes(each.name)).map(({ name }) => name);
  const text = `Left out, as a stranger's code: ${someOf(leftOut)}. Name a worktree to include it.`;
  if (leftOut.length > 0) client.send('notice', { text, tone: 'warning' });
  return worktrees.filter((each) => !isStrangers(each));
}

/** One wrong name refuses the whole list, before anything is done. */
export async function listTargets({ list, of, shipping, here }: CheckedParams<'command.targets'>, context: Context) {
  const project = await context.project();
  const names = list.split(',').flatMap((name) => name.trim() || []);
  if (of !== 'worktrees') {
    const agents = project.panes.filter(({ agent, state }) => agent && (of === 'agents' || state !== 'exited'));
    const spelt = names.flatMap((name) => (name === 'all' && agents.length > 0 ? agents.map(({ id }) => id) : name));
    const ids = panesNamed(project, spelt.join(',')).map(({ id }) => id);
    return withLast(ids, (id) => id === here);
  }
  const shipsAll = shipping && names.includes('all');
  const all = shipsAll ? ownWorktrees(project, names, context) : project.worktrees;
  const spelt = names.flatMap((name) => (name === 'all' ? all.map((worktree) => worktree.name) : name));
  if (spelt.length === 0)
    throw new UserError(`There is no worktree for that in ${project.name}. "canopy new" makes one.`);
  const named = spelt.map((name) => ({ name, worktree: worktreeNamed(project, name) }));
  const distinct = named.filter((one) => named.find(({ worktree }) => worktree === one.worktree) === one);
  const own = findPane(project, here ?? '')?.worktree;
  const ordered = withLast(distinct, ({ worktree }) => worktree === own);
  // Merged after the worktree that it is stacked on, its work would stop at that one's branch.
  if (shipsAll) ordered.sort((a, b) => heightOf(b.worktree) - heightOf(a.worktree));
  return ordered.map(({ name }) => name);
}
