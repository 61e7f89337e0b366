import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';

const LONGEST_NAME = 48;

/** A name that works as a folder, in a branch, in a comma-separated list and as an argument. */
export function validName(wish: string): string {
  const words = wish
    .normalize('NFC')
    .replace(/\.{2,}|\.(?=lock)|[^\p{L}\p{M}\p{N}_.]+/gu, '-')
    .replace(/-+/g, '-')
    .replace(/^[-.]+/, '');
  const name = [...words]
    .slice(0, LONGEST_NAME)
    .join('')
    .replace(/[-.]+$/, '');
  if (name === '') throw new UserError(`"${visibleText(wish)}" cannot name a worktree. Use some letters or digits.`);
  return name;
}

/** `name`, `name-2`, `name-3` and so on. */
export function* withSuffixes(name: string): Generator<string, never> {
  yield name;
  for (let suffix = 2; ; suffix++) yield `${name}-${suffix}`;
}

/** Letter case is ignored, as some file systems do. */
export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Refs are files, so `x` and `x/y` cannot both be branches. */
export const branchIsFree = (branch: string, existing: string[]): boolean =>
  !existing.some((other) => sameName(other, branch) || other.startsWith(`${branch}/`));

export function requireRoomFor(branch: string, existing: string[]): void {
  const obstacle = existing.find((other) => branch.startsWith(`${other}/`));
  if (obstacle === undefined) return;
  throw new UserError(
    `Git cannot make the branch ${visibleText(branch)} while a branch named ${visibleText(obstacle)} exists. Rename that one, or choose another with --branch.`,
  );
}
