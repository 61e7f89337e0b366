import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { Git } from './runner.ts';

export const SYMLINK = '120000';
export const SUBMODULE = '160000';
export const EXECUTABLE = '100755';

export interface GitObject {
  id: string;
  type: string;
  size: number;
}

/** Guards an id that a client sent, before it becomes an argument. */
export function objectId(id: string): string {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id)) return id;
  throw new UserError(`"${visibleText(id)}" is not a git object id.`);
}

/** Resolves any number of revisions in one call; null for each that names nothing. */
export async function lookUp(git: Git, revisions: string[]): Promise<(GitObject | null)[]> {
  if (revisions.length === 0) return [];
  const input = revisions.map((revision) => `${revision.replace(/[\0\r\n]/g, '?')}\n`).join('');
  const answers = await git.text(['cat-file', '--batch-check'], { input });
  return answers.split('\n').map((answer) => {
    const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(answer) ?? [];
    return id && type ? { id, type, size: Number(size) } : null;
  });
}

export const readBlob = (git: Git, id: string, outputCap?: number): Promise<Buffer> =>
  git.bytes(['cat-file', 'blob', objectId(id)], { outputCap });

/** The branch that HEAD is on now, or null if it is detached. */
export async function currentBranch(git: Git): Promise<string | null> {
  return (await git.textOrNull(['symbolic-ref', '-q', 'HEAD']))?.replace(/^refs\/heads\//, '') ?? null;
}

/** What a base may mean, best first: git itself would prefer a tag to the branch of the same name. */
export const baseCandidates = (base: string): string[] => [`refs/heads/${base}^{commit}`, `${base}^{commit}`];

/** The commit that a base names now, if any. */
export const baseTip = async (git: Git, base: string): Promise<string | undefined> =>
  (await lookUp(git, baseCandidates(base))).find(Boolean)?.id;

export const refTip = (git: Git, ref: string): Promise<string | null> =>
  git.textOrNull(['show-ref', '--verify', '--hash', ref]);

export const emptyTree = (git: Git): Promise<string> => git.text(['mktree'], { input: '' });

/** Returns git's version if it is older than 2.`minor`, and otherwise undefined. */
export async function olderThan(git: Git, minor: number): Promise<string | undefined> {
  const [version, major, found] = /(\d+)\.(\d+)[.\d]*/.exec(await git.text(['version'])) ?? [];
  return Number(major) <= 2 && Number(found) < minor ? version : undefined;
}
