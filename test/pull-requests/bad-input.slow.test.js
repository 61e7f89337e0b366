import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually } from '../support/eventually.js';
import { promptLog, refusal, test } from './support.js';

test('with no gh, no login, no remote or another kind of remote, nothing is committed and the remedy is named', async ({
  canopy,
  forge,
}) => {
  const { repo, home, bin } = canopy;
  const { files } = await canopy.agent('fix');
  const create = (options) => refusal(canopy, ['pr', 'create', 'fix'], options);
  expect(await create()).toContain('nothing to propose');
  files.write({ 'cart.js': 'total\n' });
  expect(await refusal(canopy, ['pr', 'create', 'fix', '--base', 'nowhere'])).toContain('no branch "nowhere"');
  expect(await refusal(canopy, ['new', '--issue', '9'])).toContain('no issue #9');
  expect(await refusal(canopy, ['open', '--pr', '9'])).toContain('no pull request #9');
  expect((await canopy.attempt(['pr', 'status', '--squash'])).code).toBe(2);
  forge.repository.viewerPermission = 'READ';
  expect(await create()).toContain('gh repo fork');

  renameSync(join(bin, 'gh'), join(bin, 'away'));
  canopy.install('git', `PATH=${canopy.env.PATH.replace(`${bin}:`, '')} exec git "$@"`);
  expect(await create({ env: { PATH: bin } })).toContain('gh was not found');
  renameSync(join(bin, 'away'), join(bin, 'gh'));
  writeFileSync(join(home, '.config/gh/hosts.yml'), '');
  expect(await create()).toContain('gh auth login');
  repo.git('remote', 'set-url', 'origin', 'https://gitlab.invalid/acme/shop.git');
  expect(await create()).toContain('gitlab.invalid, which is not GitHub');
  repo.git('remote', 'remove', 'origin');
  expect(await create()).toContain('no remote');
  expect(files.git('status', '--short')).toBe('?? cart.js');
});

test('a forge that fails leaves the old status, marked as old, and the work as it was', async ({ canopy, forge }) => {
  const { files } = await canopy.agent('fix');
  files.write({ 'cart.js': 'total\n' });
  forge.failNext(502, { match: 'createPullRequest' });
  expect(await refusal(canopy, ['pr', 'create', 'fix'])).toMatch(/was pushed.*HTTP 502.*again/);
  await canopy.run(['pr', 'create', 'fix']);
  const [pr] = forge.pulls;

  const limit = /rate limit.*10 minutes/;
  for (const [status, message] of [
    [401, /gh auth login/],
    [403, limit],
    [200, limit],
    [429, /rate limit.*a minute/],
  ]) {
    forge.failNext(status);
    expect(await refusal(canopy, ['pr', 'status', 'fix'])).toMatch(message);
  }
  expect(await canopy.json(['worktrees'])).toMatchObject([{ pr: { number: 1, stale: true } }]);

  forge.failNext('hang');
  const asked = forge.requests.length;
  const hung = refusal(canopy, ['pr', 'status', 'fix']);
  await eventually(() => forge.requests.length > asked);
  expect(await canopy.json(['pr', 'status', 'fix'])).toMatchObject({ stale: false });

  const theirs = forge.push('canopy/fix', { 'theirs.js': 'x\n' });
  files.write({ 'cart.js': 'mine\n' });
  expect(await refusal(canopy, ['pr', 'create', 'fix', '-m', 'Mine'])).toMatch(/push/);
  expect([pr.headRefOid, files.read('cart.js')]).toEqual([theirs, 'mine\n']);
  files.git('pull', '--quiet', '--no-rebase', '--no-edit');
  expect(await refusal(canopy, ['pr', 'merge', 'fix'])).toContain('commits that #1 lacks');
  await canopy.run(['pr', 'create', 'fix']);
  forge.rules.requiredReviews = 1;
  expect(await refusal(canopy, ['pr', 'merge', 'fix'])).toMatch(/was not merged.*needs a review/);

  forge.close(pr);
  for (const verb of ['create', 'send', 'merge'])
    expect(await refusal(canopy, ['pr', verb, 'fix'])).toContain('#1, is closed');
  expect(await canopy.json(['pr', 'create', 'fix', '--new'])).toMatchObject({ number: 2, state: 'open' });
  expect(await hung).toContain('did not answer in time');
  forge.stop();
  expect(await refusal(canopy, ['pr', 'status'])).toContain('Cannot reach');
});

test('250 threads are all counted and sent, then cost one request to check, and a 50 MB log gives its end', async ({
  canopy,
  forge,
}) => {
  const prompts = promptLog(canopy);
  const { files } = await canopy.agent('fix');
  files.write({ 'cart.js': 'total\n' });
  await canopy.run(['pr', 'create', 'fix']);
  const [pr] = forge.pulls;
  const first = forge.addThread(pr, { path: 'cart.js', line: 1, body: 'Remark 0' });
  for (let index = 1; index < 250; index++) {
    const comments = [Object.create(first.comments[0], { body: { value: `Remark ${index}` } })];
    pr.reviewThreads.push(Object.create(first, { id: { value: `Thread_${index}` }, comments: { value: comments } }));
  }
  forge.setCheck(pr, 'test', 'failure', `${`${'x'.repeat(999)}\n`.repeat(50_000)}the last words`);
  expect(await canopy.json(['pr', 'status', 'fix'])).toMatchObject({ unresolved: 250 });
  Object.defineProperty(pr.reviewThreads[240], 'isResolved', { value: true });
  const asked = forge.requests.length;
  expect(await canopy.json(['pr', 'status', 'fix'])).toMatchObject({ unresolved: 249 });
  expect(forge.requests).toHaveLength(asked + 1);

  await canopy.run(['pr', 'send', 'fix']);
  const prompt = await prompts.next();
  expect(prompt.match(/> Remark/g)).toHaveLength(249);
  expect(prompt).toContain('> the last words');
  expect(prompt.length).toBeLessThan(60_000);
});

test("an issue or a pull request can be named by its address, but not by another repository's", async ({
  canopy,
  forge,
}) => {
  const [issue, pr] = [forge.addIssue({ title: 'Tax' }), forge.addPullRequest({ head: 'topic' })];
  const elsewhere = ({ url }) => url.replace('/shop/', '/blog/');
  expect(await refusal(canopy, ['new', '--issue', elsewhere(issue)])).toMatch(/acme\/blog, but .*acme\/shop/);
  expect(await refusal(canopy, ['open', '--pr', elsewhere(pr)])).toMatch(/acme\/blog, but .*acme\/shop/);
  expect((await canopy.attempt(['new', '--issue', `${issue.url}x`])).code).toBe(2);
  expect(await canopy.json(['worktrees'])).toEqual([]);
  expect(await canopy.json(['new', '--issue', `${issue.url}#issuecomment-7`])).toMatchObject({ name: '1-tax' });
  expect(await canopy.json(['new', 'again', '--issue', '#1'])).toMatchObject({ task: 'Issue #1: Tax' });
  expect(await canopy.json(['open', '--pr', `${pr.url}/files`])).toMatchObject({ branch: 'topic' });
  const long = forge.addIssue({ title: 'Round the cart total to cents' });
  expect(await canopy.json(['new', '--issue', long.url])).toMatchObject({ name: '3-round-the-cart-total' });
});
