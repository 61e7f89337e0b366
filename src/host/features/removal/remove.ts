import { RESTORABLE_DAYS, type Removed } from '../../../protocol/merging.ts';
import { Cancelled, messageOf, UserError } from '../../../store/errors.ts';
import { exists } from '../../../store/paths.ts';
import { isWithin } from '../../../store/within.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { closePane } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { keyOf } from '../../core/projects/saved-project.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Requester } from '../../core/socket/requester.ts';
import { filesBeingEdited } from '../popup/index.ts';
import { runTeardown } from '../setup/index.ts';
import { describeRemoved, removalsOf, unlist } from './records.ts';

export interface RemovalOrder {
  /** The pane that was named, and that goes with the worktree. */
  pane?: Pane | undefined;
  /** Even if its work is unmerged. */
  force: boolean;
  /** Even if other panes use it. */
  closePanes: boolean;
  /** The branch that should have its work, if not its base. */
  landedOn?: string | undefined;
  warn(text: string): void;
  /** Can cancel the removal until it closes the first pane or runs the teardown. */
  requester: Requester;
}

const doomed = (worktree: Worktree, base = worktree.base) => ({ ...worktree.where, base, branch: worktree.branch });

/**
 * The head of the worktree's merged pull request, if that holds all its work. The base may not show it: it may follow a
 * fork, not have been fetched, or have changed the same lines since.
 */
async function mergedHead(worktree: Worktree, requester?: Requester): Promise<string | undefined> {
  const { pr, project } = worktree;
  if (pr?.state !== 'merged') return undefined;
  return (await project.git('unmergedWork', doomed(worktree, pr.head), requester)).length === 0 ? pr.head : undefined;
}

export async function unmergedWork(worktree: Worktree, requester?: Requester, base?: string): Promise<string[]> {
  const found = await worktree.project.git(
    'unmergedWork',
    doomed(worktree, base ?? (await mergedHead(worktree, requester))),
    requester,
  );
  const busy = worktree.busyAgent;
  return busy ? [...found, `a turn that ${busy.name} has not finished`] : found;
}

const panesIn = (worktree: Worktree): Pane[] =>
  worktree.project.host.projects
    .panes()
    .filter((pane) => pane.worktree === worktree || isWithin(pane.cwd, worktree.path));

function requireRemovable(worktree: Worktree, order: Pick<RemovalOrder, 'pane' | 'closePanes'>): void {
  const { name, path, project } = worktree;
  if (!project.worktrees.includes(worktree)) throw new UserError(`${name} has been removed already.`);
  if (worktree.external || isWithin(project.root, path)) {
    throw new UserError(`canopy did not create ${path}, so it stays. "canopy forget ${name}" takes it off the list.`);
  }
  const edited = filesBeingEdited(project).find((file) => isWithin(file, path));
  if (edited) {
    throw new UserError(
      `${visibleText(edited)} is open in an editor, which may have unsaved text. Finish that first: running "canopy" shows it.`,
    );
  }
  const running = panesIn(worktree).filter(({ state, program }) => state !== 'exited' && !program.service);
  const own = order.pane ?? worktree.panes.find((pane) => pane.name === name);
  const others = running.filter((pane) => pane !== own);
  if (others.length === 0 || order.closePanes) return;
  throw new UserError(
    `The worktree ${name} is in use by ${others.map((pane) => pane.name).join(', ')}. Close that first, or add --close-panes.`,
  );
}

const unmergedRefusal = ({ name }: Worktree, unmerged: string[]): UserError =>
  new UserError(
    `${name} has unmerged work: ${unmerged.join('; ')}. Merge it first, or use --force: it can be restored for ${RESTORABLE_DAYS} days.`,
  );

async function remove(worktree: Worktree, order: RemovalOrder): Promise<Removed> {
  const { project, name, path } = worktree;
  const { force, requester } = order;
  const landedOn = order.landedOn ?? (await mergedHead(worktree, requester));
  const removals = removalsOf(project);
  const secure = async (options: { onlyIfMerged?: boolean; checkpoint?: string }, asker?: Requester) => {
    const request = { ...doomed(worktree, landedOn), ...options };
    const secured = await project.git('secureWorktree', request, asker).catch((error) => {
      throw error instanceof Cancelled ? error : new UserError(`${name} was not removed: ${messageOf(error)}`);
    });
    if ('unmerged' in secured) throw unmergedRefusal(worktree, secured.unmerged);
    return secured;
  };
  requireRemovable(worktree, order);
  // A refusal, or a git that hangs, must show before any pane is closed. With no pane, the snapshot that is saved serves for that too.
  if (panesIn(worktree).length === 0) await project.git('requireOwnWorktree', doomed(worktree), requester);
  else {
    const unmerged = await unmergedWork(worktree, requester, landedOn);
    if (unmerged.length > 0 && !force) throw unmergedRefusal(worktree, unmerged);
  }
  requester.throwIfCancelled();

  const panes = panesIn(worktree);
  await Promise.all(panes.map(closePane));
  const canceller = panes.length === 0 ? requester : undefined;
  // A process can write as it ends, and the teardown can write or delete anything.
  let secured = await secure({ onlyIfMerged: !force, checkpoint: 'Before its removal' }, canceller);
  canceller?.throwIfCancelled();
  if ((await exists(path)) && (await runTeardown(worktree, order.warn))) secured = await secure({});

  const { remains, seen } = secured;
  const record = { at: Date.now(), worktree: worktree.saved(), remains };
  await removals.add(record);
  if (panesIn(worktree).length > 0) throw new UserError(`A pane was opened in ${name} meanwhile, so it stays.`);
  await project.git('parkWorktree', { ...remains, path });
  await unlist(worktree);
  worktree.report({ kind: 'remove', text: `restorable for ${RESTORABLE_DAYS} days` });

  const { branch } = remains;
  const isOwnBranch = branch === project.host.config.worktrees.branch_prefix + name;
  const base =
    isOwnBranch && !project.worktrees.some((other) => other.base === branch) ? (landedOn ?? worktree.base) : null;
  const tidying = { root: project.root, key: keyOf(worktree), remains, seen, base };
  const { warning, ...left } = await project.gitAtOnce('tidyRemoved', tidying).catch((error) => ({
    keptBranch: branch,
    setAside: remains.aside,
    warning: `Its files stay in ${remains.aside} for ${RESTORABLE_DAYS} days: ${messageOf(error)}`,
  }));
  if (warning) order.warn(warning);
  return { ...describeRemoved(record), ...left };
}

/** The one way in which a worktree with anything in it goes. */
export async function removeWorktree(worktree: Worktree, order: RemovalOrder): Promise<Removed> {
  const { name, project } = worktree;
  const removals = removalsOf(project);
  const entry = { doing: `the removal of ${name}`, requester: order.requester };
  const removed = await removals.change(name, entry, () => remove(worktree, order));
  await removals.expire();
  return removed;
}

/** The worktrees of one `canopy new` are made one after the other, which takes a while in a large repository. */
const TOGETHER_MS = 5 * 60_000;

/** One task for several agents is named `fix-claude` and `fix-codex`; a second time, `fix-claude-2` and so on. */
function taskOf({ name, program: { agent } }: Worktree): string | undefined {
  const at = agent === null ? -1 : name.lastIndexOf(`-${agent}`);
  const suffix = name.slice(at + `-${agent}`.length);
  return at > 0 && /^(-\d+)?$/.test(suffix) ? `${name.slice(0, at)}/${suffix}` : undefined;
}

export function otherAttempts(kept: Worktree): Worktree[] {
  const { attemptGroup, project } = kept;
  if (attemptGroup) return project.worktrees.filter((other) => other !== kept && other.attemptGroup === attemptGroup);
  const task = taskOf(kept);
  const isAttempt = (other: Worktree) =>
    !other.attemptGroup &&
    taskOf(other) === task &&
    other.base === kept.base &&
    Math.abs(other.createdAt - kept.createdAt) < TOGETHER_MS;
  // Without a task's name, `claude` and `codex` may as well have been started for different things.
  return task ? kept.project.worktrees.filter((other) => other !== kept && isAttempt(other)) : [];
}

export async function keepAttempt(kept: Worktree, others: Worktree[], order: Omit<RemovalOrder, 'force'>) {
  if (others.includes(kept)) throw new UserError(`${kept.name} cannot be both kept and removed.`);
  if (others.length === 0) {
    throw new UserError(`No other attempt was started with ${kept.name}. Name them: "canopy keep ${kept.name} A,B".`);
  }
  for (const other of others) requireRemovable(other, order);
  const removed: Removed[] = [];
  for (const other of new Set(others)) removed.push(await removeWorktree(other, { ...order, force: true }));
  return removed;
}
