import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { probes, refused, worktree } from '../merge/steps.js';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { addOrigin, listed, throughSsh } from './origin.js';

test('the background fetch follows the upstream, marks a failure, and recovers', async ({ canopy }) => {
  const { repo } = canopy;
  canopy.configure('[fetch]\ninterval_seconds = 1');
  const { mate } = addOrigin(canopy);
  const { hook, program, ran } = probes(canopy);
  hook('reference-transaction');
  repo.git('config', 'remote.origin.uploadpack', program('upload-pack'));
  const [offline, seen] = [join(canopy.sandbox, 'offline'), join(canopy.sandbox, 'seen')];
  throughSsh(
    canopy,
    `echo "$SSH_ASKPASS_REQUIRE $GIT_TERMINAL_PROMPT" >${seen}
    [ -e ${offline} ] && { echo 'ssh: Network is unreachable' >&2; exit 255; }
    eval "\${@: -1}"`,
  );
  await worktree(canopy, 'fix');
  const ui = await canopy.open();
  const theirs = mate.publish({ 'theirs.txt': 'x\n' });
  await eventually(() => repo.git('rev-parse', 'origin/main') === theirs);
  expect(ran()).toEqual([]);
  await eventually(() => readFileSync(seen, 'utf8') === 'never 0\n');

  repo.write({ '../offline': '' });
  await ui.shows('fetch failed');
  expect(await listed(canopy, 'fix')).toMatchObject({ behind: 1, fetchError: expect.stringContaining('unreachable') });
  await refused(canopy, ['fetch'], 'Could not fetch origin/main: ssh: Network is unreachable. Check the network');
  const updated = await canopy.attempt(['update', 'fix']);
  expect(updated).toMatchObject({ code: 0, stderr: expect.stringContaining('what was fetched before') });
  repo.write({ '../offline': null });
  await canopy.run(['fetch']);
  await ui.hides('fetch failed');
  expect(existsSync(join(repo.root, '.git/FETCH_HEAD'))).toBe(false);
});

test('a fetch says when there is no remote or upstream, and spares a base that awaits a forced push', async ({
  canopy,
}) => {
  const { repo } = canopy;
  canopy.configure('[fetch]\nbackground = false');
  await refused(canopy, ['fetch'], 'has no remote');
  const { mate, origin } = addOrigin(canopy);
  const pushed = repo.git('rev-parse', 'main');
  repo.git('commit', '--quiet', '--amend', '-m', 'Reworded');
  mate.publish({ 'theirs.txt': 'x\n' });
  expect(await canopy.run(['fetch'])).toContain('--force-with-lease');
  expect(repo.git('rev-parse', 'origin/main')).toBe(pushed);
  repo.git('reset', '--hard', pushed);
  origin('update-ref', '-d', 'refs/heads/main');
  await refused(canopy, ['fetch'], 'may have been deleted there');
  repo.git('branch', '--unset-upstream');
  expect(await canopy.run(['fetch'])).toContain('main has no upstream');
});

test('a remote that hangs is given up on, and holds up nothing else', { timeout: 120_000 }, async ({ canopy }) => {
  addOrigin(canopy);
  throughSsh(canopy, 'exec sleep 600');
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' });
  await Promise.all([
    refused(canopy, ['fetch'], 'origin did not answer'),
    refused(canopy, ['push', 'fix'], 'origin did not answer'),
    canopy.run(['diff', 'fix']),
  ]);
});

test("a base that is the user's own feature branch is fetched only when asked, so their lease holds", async ({
  canopy,
}) => {
  const { repo } = canopy;
  canopy.configure('[fetch]\ninterval_seconds = 1');
  const { mate } = addOrigin(canopy);
  await worktree(canopy, 'plain');
  repo.git('switch', '--quiet', '-c', 'feature');
  const pushed = repo.commit({ 'mine.txt': 'y\n' }, 'Mine');
  repo.git('push', '--quiet', '--set-upstream', 'origin', 'feature');
  mate.git('fetch', '--quiet');
  mate.git('switch', '--quiet', 'feature');
  const unseen = mate.publish({ 'theirs.txt': 'x\n' });
  expect(await canopy.run(['fetch'])).toContain('you work on that branch');

  await worktree(canopy, 'stacked');
  await canopy.open();
  mate.git('switch', '--quiet', 'main');
  for (const file of ['one', 'two']) {
    const tip = mate.publish({ [file]: 'x\n' });
    await eventually(() => repo.git('rev-parse', 'origin/main') === tip);
  }
  repo.git('commit', '--quiet', '--amend', '-m', 'Reworded');
  expect(() => repo.git('push', '--force-with-lease')).toThrow('stale info');
  repo.git('reset', '--hard', pushed);
  await canopy.run(['fetch']);
  expect(repo.git('rev-parse', 'origin/feature')).toBe(unseen);
});

test("a background fetch of main does not let the user's lease replace a colleague's commit", async ({ canopy }) => {
  const { repo } = canopy;
  canopy.configure('[fetch]\ninterval_seconds = 1');
  const { mate, origin } = addOrigin(canopy);
  await worktree(canopy, 'fix');
  await canopy.open();
  const theirs = mate.publish({ 'theirs.txt': 'x\n' });
  await eventually(() => repo.git('rev-parse', 'origin/main') === theirs);
  await canopy.run(['update', 'fix']);
  repo.git('commit', '--quiet', '--amend', '-m', 'Reworded');
  expect(() => repo.git('push', '--force-with-lease')).toThrow('remote ref updated since checkout');
  expect(origin('rev-parse', 'main')).toBe(theirs);

  repo.git('reset', '--hard', theirs);
  const mine = repo.commit({ 'mine.txt': 'y\n' }, 'Mine');
  repo.git('push', '--quiet');
  repo.git('commit', '--quiet', '--amend', '-m', 'Mine, reworded');
  repo.git('push', '--quiet', '--force-with-lease');
  expect(origin('rev-parse', 'main')).not.toBe(mine);
});

test("a fetch keeps the user's own choice of push.useForceIfIncludes", async ({ canopy }) => {
  canopy.configure('[fetch]\nbackground = false');
  canopy.repo.git('config', 'push.useForceIfIncludes', 'false');
  addOrigin(canopy).mate.publish({ 'theirs.txt': 'x\n' });
  expect(await canopy.json(['fetch'])).toMatchObject([{ moved: true }]);
  expect(canopy.repo.git('config', 'push.useForceIfIncludes')).toBe('false');
});
