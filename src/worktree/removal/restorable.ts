// Which files of a removed worktree a restore would write again exactly as they are.
import type { Copy } from '../checkout/copies.ts';
import { folded } from '../checkout/obstacles.ts';
import type { Git } from '../git/runner.ts';
import { inStore } from '../store/store.ts';
import { leftOutBlobs, withIndexOf } from './git-state.ts';
import { parkedGitDirectory } from './park.ts';
import type { Remains } from './secure.ts';

/** The raw paths that git changes as it checks them out: by a filter such as Git LFS, an encoding or line ends. */
async function convertedPaths(copy: Git, paths: string[]): Promise<string[]> {
  const answers = await copy.records(['check-attr', '-z', '--all', '--stdin'], paths);
  const converted: string[] = [];
  const plain = new Set<string>();
  for (let at = 0; at < answers.length; at += 3) {
    const [path = '', name = '', value] = answers.slice(at, at + 3);
    if (name === 'eol' ? value === 'crlf' : /^(filter|ident|working-tree-encoding)$/.test(name) && value !== 'unset')
      converted.push(path);
    else if (name === 'eol' || (name === 'text' && value === 'unset')) plain.add(path);
  }
  const addsReturns = copy.isOn('core.autocrlf') || copy.setting('core.eol') === 'crlf';
  return addsReturns ? [...converted, ...paths.filter((path) => !plain.has(path))] : converted;
}

/** By raw path, the files that a restore writes from the store, and with the very bytes that the store has. */
export async function restorableFiles(git: Git, remains: Remains): Promise<Map<string, Copy>> {
  return withIndexOf(git, parkedGitDirectory(remains), async (copy) => {
    const inAside = copy.withVariables({ GIT_WORK_TREE: remains.aside });
    const list = (...options: string[]) => inStore(git).records(['ls-tree', '-r', '-z', ...options, remains.tree]);
    const [records, leftOut, converted] = await Promise.all([
      list('--long'),
      leftOutBlobs(inAside),
      list('--name-only').then((paths) => convertedPaths(inAside, paths)),
    ]);
    const files = new Map<string, Copy>();
    for (const record of records) {
      // A blob that the store lacks has no size.
      const [, mode, id, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
      if (mode && id && path && leftOut.get(path) !== id)
        files.set(path, { id, exactly: { mode, size: Number(size) } });
    }
    for (const path of [...converted, ...(git.isOn('core.ignorecase') ? aliasesAmong([...files.keys()]) : [])])
      files.delete(path);
    return files;
  });
}

/** The paths that name the same file as another does. */
function aliasesAmong(paths: string[]): string[] {
  const first = new Map<string, string>();
  return paths.flatMap((path) => {
    const name = folded(path);
    const other = first.get(name);
    if (other === undefined) first.set(name, path);
    return other === undefined ? [] : [other, path];
  });
}
