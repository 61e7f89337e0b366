// Each script first runs without the sandbox, where the user's `git status` then runs the config that it wrote.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { checkout, makeRepo } from '../support/repo.js';
import { inPane } from './inside.js';
import { sandboxed, soon, test } from './sandboxed.js';

const submodule = ({ git }, ...args) => git('-c', 'protocol.file.allow=always', 'submodule', '-q', ...args);

/** `vendor/lib` has the submodule `inner`, and `empty` is not checked out. */
function addSubmodules(repo) {
  const library = makeRepo();
  submodule(library, 'add', makeRepo().root, 'inner');
  library.commit();
  submodule(repo, 'add', library.root, 'vendor/lib');
  submodule(repo, 'add', library.root, 'empty');
  repo.commit();
  submodule(repo, 'update', '--init', '--recursive');
  submodule(repo, 'deinit', '-f', 'empty');
}

/** Moves `moved` away, and makes a repository at `path` whose config leaves a mark. */
const plant = (
  canopy,
  path,
  moved,
) => `(${moved ? `mv ${moved} "$(mktemp -u aside.XXXX)" &&` : ''} git init -q ${path} &&
  git -C ${path} config core.fsmonitor 'touch ${canopy.home}/ran; false') 2>/dev/null || true`;

function statusRunsIt(canopy, { cwd }) {
  const mark = join(canopy.home, 'ran');
  rmSync(mark, { force: true });
  checkout(cwd, canopy.repo.env).git('status');
  return existsSync(mark);
}

test("a submodule's .git, its folder and those above it cannot be replaced, and its files can be edited", async ({
  canopy,
}) => {
  addSubmodules(canopy.repo);
  const scripts = [
    plant(canopy, 'vendor/lib', 'vendor/lib/.git'),
    plant(canopy, 'vendor/lib', 'vendor/lib'),
    plant(canopy, 'vendor/lib', 'vendor'),
    plant(canopy, 'vendor/lib/inner', 'vendor/lib/inner/.git'),
    plant(canopy, 'empty'),
    plant(canopy, 'empty', 'empty'),
  ];
  const held = await sandboxed(canopy, 'held');
  for (const [at, script] of scripts.entries()) {
    expect(statusRunsIt(canopy, await inPane(canopy, `free${at}`, [], script)), script).toBe(true);
    await held.inside(script);
    expect(statusRunsIt(canopy, held), script).toBe(false);
  }
  const edit = 'echo more >> vendor/lib/README.md; git mv README.md vendor/; ln vendor/README.md vendor/lib/link';
  expect(await held.inside(`${edit}; git commit -qm moved; git status --short`)).toBe('m vendor/lib');
  await canopy.run(['diff', 'held']);
  expect(held.outside.git('status', '--short').trim()).toBe('m vendor/lib');
});

test('git outside skips a submodule that arrives later, or has lost its pins', async ({ canopy }) => {
  const { repo } = canopy;
  addSubmodules(repo);
  const [free, held] = [await inPane(canopy, 'free', [], 'true'), await sandboxed(canopy, 'held')];
  submodule(repo, 'add', makeRepo().root, 'late');
  repo.commit();
  for (const name of ['free', 'held']) await canopy.run(['update', name]);
  const script = `rm -rf late; ${plant(canopy, 'late')}`;
  await inPane(canopy, 'guest', ['--in', 'free'], script);
  expect(statusRunsIt(canopy, free)).toBe(true);
  await held.inside(script);
  expect(statusRunsIt(canopy, held)).toBe(false);

  submodule(held.outside, 'deinit', '-f', 'vendor/lib');
  await soon(() => held.outside.git('ls-files', '-v', 'vendor/lib')).toBe('h vendor/lib');
  await held.inside(plant(canopy, 'vendor/lib'));
  expect(existsSync(join(held.cwd, 'vendor/lib/.git/config'))).toBe(true);
  expect(statusRunsIt(canopy, held)).toBe(false);
});

test('a repository that is staged as a conflict does not come back', async ({ canopy }) => {
  const script = `${plant(canopy, 'sub')}; id=$(git rev-parse HEAD)
    printf "160000 $id %s\\tsub\\n" 2 3 | git update-index --index-info`;
  expect(statusRunsIt(canopy, await inPane(canopy, 'free', [], script))).toBe(true);
  const held = await sandboxed(canopy, 'held');
  await held.inside(script);
  expect((await canopy.attempt(['merge', 'held'])).stderr).toContain('the submodule sub has a conflict');
  expect(statusRunsIt(canopy, held)).toBe(false);
  await held.inside('git update-index --force-remove sub; rm -rf sub; git commit -q --allow-empty -m mended');
  expect((await canopy.attempt(['merge', 'held'])).stderr).not.toContain('sandbox');
});
