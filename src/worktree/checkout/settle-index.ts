import { lutimesSync } from 'node:fs';
import { onDisk } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { inspect } from '../snapshot/caps.ts';

/** Fewer are reread in less time than it takes to start git. */
const WORTH_SETTLING = 200;

/**
 * For a checkout that has just been made. Git rereads each file that dates from the same second as the index, until
 * the index is next written, which a scan never does. Dating those files a second earlier spares every scan that.
 */
export async function settleIndex(git: Git): Promise<void> {
  const second = Math.floor(Date.now() / 1000);
  const files = await git.records(['ls-files', '-z']);
  if (files.length < WORTH_SETTLING) return;
  for (const path of files) {
    const found = inspect(git.path, path);
    if (typeof found === 'string' || found.mtimeMs < second * 1000) continue;
    try {
      lutimesSync(onDisk(git.path, path), found.atime, second - 1);
    } catch {
      // It stays as it is, and is reread.
    }
  }
  await git.textOrNull(['update-index', '-q', '--ignore-submodules', '--refresh'], { timeoutMs: SLOW_TIMEOUT_MS });
}
