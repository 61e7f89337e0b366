import { lutimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { connected, promisors } from '../git/fetch.ts';
import { onDisk } from '../git/raw-path.ts';
import { type Git, GitFailure, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { requireFilters } from '../git/trust.ts';
import { inspect } from '../snapshot/caps.ts';
import { copyIndex, withIndexCopy } from '../snapshot/private-index.ts';

/** Fewer are reread in less time than it takes to start git. */
const WORTH_SETTLING = 200;

/**
 * For a checkout that has just been made. Git rereads each file that dates from the same second as the index, until
 * the index is next written, which a scan never does. Dating those files a second earlier spares every scan that.
 */
async function settleIndex(git: Git): Promise<void> {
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

/** Writes the files and the index of a checkout that has only a HEAD. A partial clone fetches what that takes. */
export async function checkOut(checkout: Git): Promise<void> {
  await withIndexCopy(checkout, async (copy, file) => {
    const git = promisors(copy).length > 0 ? connected(copy, dirname(file)) : copy;
    if (git.withheldFilters.length > 0) {
      await git.text(['read-tree', 'HEAD']);
      await requireFilters(git);
    }
    await git.text(['read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD'], { timeoutMs: SLOW_TIMEOUT_MS });
    await settleIndex(git);
    await copyIndex(file, join(git.directories.own, 'index'));
  }).catch((error) => {
    if (!(error instanceof GitFailure) || !error.message.includes('promisor remote')) throw error;
    throw new UserError(
      `${error.message}\nThis partial clone lacks files, and canopy fetches only what needs no password. Check the connection, or check the branch out once with git.`,
    );
  });
}
