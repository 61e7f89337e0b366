import type { Git } from './runner.ts';

/** Returns git's version if it is older than 2.`minor`, and otherwise undefined. */
export async function olderThan(git: Git, minor: number): Promise<string | undefined> {
  const [version, major, found] = /(\d+)\.(\d+)[.\d]*/.exec(await git.text(['version'])) ?? [];
  return Number(major) <= 2 && Number(found) < minor ? version : undefined;
}
