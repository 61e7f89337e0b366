// These put a script in the place of git, which in a sandbox can reach only the system's own git.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { GIT } from '../support/repo.js';
import { sandboxed, soon, test } from './sandboxed.js';

test('what is staged inside comes out although another git had the index for a moment', async ({ canopy }) => {
  const lock = join(canopy.sandbox, 'lock');
  // Once, the index is locked for exactly as long as canopy tries to write it.
  canopy.install(
    'git',
    `[[ "$*" == *--index-info* && -z $GIT_INDEX_FILE && -e ${lock} ]] || exec ${GIT} "$@"
    held=$(<${lock}); rm ${lock}; : >"$held"; ${GIT} "$@"; status=$?; rm "$held"; exit $status`,
  );
  const { inside, outside } = await sandboxed(canopy, 'a');
  writeFileSync(lock, join(outside.git('rev-parse', '--absolute-git-dir'), 'index.lock'));
  await inside('echo one > one; git add one');
  await soon(() => outside.git('ls-files', 'one')).toBe('one');
  expect(existsSync(lock)).toBe(false);
});
