import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { collectGarbage } from '../merge/steps.js';
import { installSample } from '../restore/sample.js';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';

const refs = (git, prefix) =>
  git('for-each-ref', '--format=%(objectname) %(refname:lstrip=-2)', prefix).split('\n').filter(Boolean);

test('a kill after any git call of the migration loses nothing', { timeout: 600_000 }, async ({ canopy, skip }) => {
  const { repo, sandbox, stateDir } = canopy;
  installSample('0.1.0', canopy);
  const old = refs(repo.git, 'refs/canopy');
  const [git, sound, calls, killed] = [
    join(repo.root, '.git'),
    ...['sound', 'calls', 'killed'].map((name) => join(sandbox, name)),
  ];
  cpSync(git, sound, { recursive: true });
  const real = needsProgram({ skip }, 'git');

  for (let call = 1, wasDone = false; !wasDone; call++) {
    for (const path of [git, calls, killed]) rmSync(path, { recursive: true, force: true });
    cpSync(sound, git, { recursive: true });
    canopy.install(
      'git',
      `[ -d '${killed}' ] && exit 1
      '${real}' "$@"; status=$?
      echo >> '${calls}'
      if [ $(wc -l < '${calls}') -ge ${call} ] && mkdir '${killed}' 2>/dev/null; then
        kill -STOP $(cat '${stateDir}/host.pid')
        kill -9 $(cat '${stateDir}/keeper.pid' '${stateDir}/host.pid') $PPID
      fi
      exit $status`,
    );
    await canopy.attempt(['checkpoints', 'cart']);
    await eventually(() => existsSync(killed));
    // A keeper that was only just starting escapes the kill, and starts another host.
    await canopy.killEverything();
    canopy.install('git', `exec '${real}' "$@"`);
    wasDone = refs(repo.git, 'refs/canopy').length === 0;
    collectGarbage(repo);

    expect(await canopy.json(['checkpoints', 'cart']), `call ${call}`).toHaveLength(3);
    await canopy.run(['stop']);
    expect(refs(repo.git, 'refs/canopy')).toEqual([]);
    expect(refs(repo.saved, 'refs')).toEqual(expect.arrayContaining(old));
    repo.saved('rev-list', '--objects', '--all');
  }
});
