import { toRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';

const LOCKFILE =
  /(^|\/)([^/]+\.(lock|lockb|lockfile)|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|Package\.resolved|\.terraform\.lock\.hcl)$/;

/** For each path, whether it is generated. The `linguist-generated` attribute has the last word, either way. */
export async function areGenerated(git: Git, paths: string[]): Promise<boolean[]> {
  if (paths.length === 0) return [];
  const answers = await git.records(['check-attr', '-z', '--stdin', 'linguist-generated'], paths.map(toRaw));
  return paths.map((path, index) => {
    const value = answers[index * 3 + 2];
    return value === 'unspecified' ? LOCKFILE.test(path) : value === 'set' || value === 'true';
  });
}
