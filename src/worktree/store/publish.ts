import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lfsFolder } from '../git/isolation.ts';
import { type Git, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { share } from './borrow.ts';
import { listObjects, shareLfsFiles } from './lfs.ts';
import { scratchFolder } from './scratch.ts';

/**
 * Copies commits, trees or blobs from the store to the repository, with whatever of theirs its refs do not reach.
 * Until `use` has returned, no gc takes them, so that is the time to point a ref or an index at them.
 */
export async function publish<T>(git: Git, objects: string[], use: () => Promise<T>): Promise<T> {
  const { common, store } = git.directories;
  const head = await git.textOrNull(['rev-parse', '--verify', 'HEAD^{tree}']);
  const wanted = await listObjects(git, [...objects, ...(head ? [`^${head}`] : [])], '--not', '--all');
  if (wanted.length === 0) return use();
  await shareLfsFiles(git, join(store, 'lfs'), lfsFolder(git), async () => wanted);

  const draft = mkdtempSync(join(scratchFolder(git), 'pack-'));
  const marks: string[] = [];
  try {
    const options = { input: `${wanted.join('\n')}\n`, timeoutMs: SLOW_TIMEOUT_MS };
    const packs = await git.text(['pack-objects', '--quiet', '--window=0', join(draft, 'pack')], options);
    for (const name of packs.split('\n').map((id) => `pack-${id}`)) {
      const target = join(common, 'objects/pack', name);
      share(join(draft, `${name}.pack`), `${target}.pack`);
      // As in a fetch. Git finds a pack by its index, so it never sees this one without the mark.
      marks.push(`${target}.keep`);
      writeFileSync(`${target}.keep`, 'canopy\n');
      share(join(draft, `${name}.idx`), `${target}.idx`);
    }
    return await use();
  } finally {
    for (const file of [draft, ...marks]) rmSync(file, { recursive: true, force: true });
  }
}
