import { UserError } from '../../../store/errors.ts';
import type { Pane } from '../panes/pane.ts';
import type { Project } from './project.ts';
import type { Worktree } from './worktree.ts';

const MAX_NAME_LENGTH = 64;

/** Returns a form of the name that a script can pass as PANE, or in a comma-separated list, without being misread. */
function usable(wanted: string): string {
  const name = wanted
    .trim()
    .replace(/[\s,\p{Cc}\p{Bidi_Control}]+/gu, '-')
    .replace(/^[-%]+/, '');
  if (!name) throw new UserError(`"${wanted}" cannot be a name. Use one with a letter or digit in it.`);
  return [...name].slice(0, MAX_NAME_LENGTH).join('');
}

/** Panes and worktrees share one set of names, but a pane may have that of its own worktree. */
export function takenNames(project: Project, own?: Worktree, except?: Pane): string[] {
  const others = [
    ...project.panes.filter((pane) => pane !== except),
    ...project.worktrees.filter((worktree) => worktree !== own),
  ];
  return ['all', ...others.map(({ name }) => name)];
}

export function paneName(project: Project, wanted: string, worktree: Worktree | undefined): string {
  const taken = takenNames(project, worktree);
  const stem = usable(wanted);
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}`;
  return name;
}

export function renamePane(pane: Pane, wanted: string): void {
  const name = usable(wanted);
  if (takenNames(pane.project, pane.worktree, pane).includes(name))
    throw new UserError(`The name "${name}" is taken. Choose another.`);
  pane.update({ name });
}
