import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';
import { numberedLines } from '../support/repo.js';
import { addRemote, has, probes, refused, worktree } from './steps.js';

/** Stands in for gpg, and asks for a passphrase first if there is a terminal. */
const SIGNER = `cat > /dev/null
if [ -n "$ASKS" ]; then printf 'Passphrase: ' > /dev/tty; read answer < /dev/tty; [ "$answer" = open ] || exit 1; fi
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\nsigned\\n-----END PGP SIGNATURE-----\\n'`;

test('no operation runs a program that the repository names, though plain git runs each', async ({ canopy }) => {
  const { repo } = canopy;
  const { hook, program, ran } = probes(canopy);
  const lines = numberedLines(20);
  repo.commit({ '.gitattributes': '*.txt merge=x\n', 'a.txt': lines });
  addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': `fix\n${lines}` });
  const main = repo.commit({ 'a.txt': `${lines}main\n` });
  const plain = repo.addWorktree('plain');

  const hooks = [
    'pre-merge-commit',
    'commit-msg',
    'post-merge',
    'pre-push',
    'reference-transaction',
    'post-index-change',
  ];
  for (const name of hooks) hook(name);
  canopy.install('gpg', SIGNER);
  repo.git('config', 'commit.gpgsign', 'true');
  repo.git('config', 'gpg.program', program('signer', SIGNER));
  repo.git('config', 'merge.x.driver', program('driver'));
  repo.git('config', 'core.fsmonitor', program('monitor', 'exit 1'));
  repo.git('config', 'remote.origin.receivepack', program('receiver', 'exec git receive-pack "$@"'));
  plain.git('merge', '--no-edit', 'canopy/fix');
  plain.git('push', 'origin', 'plain');
  expect([...new Set(ran())].sort()).toEqual([...hooks, 'signer', 'driver', 'monitor', 'receiver'].sort());

  await canopy.run(['conflicts']);
  await canopy.run(['checkpoint', 'fix']);
  await canopy.run(['update', 'fix', '--no-verify']);
  await canopy.run(['rewind', 'fix', '1']);
  await canopy.run(['push', 'fix', '--no-verify']);
  fix.write({ 'new.txt': 'new\n' });
  expect((await canopy.attempt(['merge', 'fix', '--remove', '--no-verify'])).stderr).toMatch(
    /post-merge hook was not run.*canopy trust/,
  );
  await canopy.run(['restore', 'fix']);
  expect(ran()).toEqual([]);
  expect(repo.git('rev-parse', 'main^')).toBe(main);
  expect(repo.git('cat-file', 'commit', 'main')).toContain('gpgsig');
});

test("a push uses the user's ssh, and no transport that a config can turn into a program", async ({ canopy }) => {
  const { repo } = canopy;
  const { program, ran } = probes(canopy);
  await worktree(canopy, 'fix');
  canopy.install('ssh', 'echo own ssh >&2; exit 1');
  repo.git('config', 'core.sshCommand', program('their-ssh', 'exit 1'));
  repo.git('config', 'core.gitProxy', program('proxy', 'exit 1'));
  repo.git('config', 'protocol.ext.allow', 'always');
  for (const [remote, url, message] of [
    ['ssh', 'ssh://example.invalid/x', /own ssh/],
    ['proxied', 'git://example.invalid/x', /not allowed/],
    ['ext', `ext::${program('helper', 'exit 1')}`, /not allowed/],
  ]) {
    repo.git('remote', 'add', remote, url);
    expect(() => repo.git('push', remote, 'main')).toThrow();
    expect(ran()).not.toEqual([]);
    await refused(canopy, ['push', 'fix', '--remote', remote], message);
    expect(ran()).toEqual([]);
  }
});

test('trusted hooks run on a merge and a push, and can stop them', async ({ canopy }) => {
  const { repo } = canopy;
  const { hook, ran } = probes(canopy);
  addRemote(canopy);
  const fix = await worktree(canopy, 'fix');
  fix.commit({ 'a.txt': 'a\n' });
  fix.write({ 'secret.txt': 'no\n' });
  hook('pre-commit', '! git diff --cached --name-only | grep secret');
  hook('commit-msg', 'printf "\\nChecked: yes\\n" >> "$1"');
  hook('pre-push', 'grep -q refs/heads/canopy/fix');
  for (const name of ['pre-merge-commit', 'post-merge', 'reference-transaction']) hook(name);
  await canopy.run(['trust', '--yes']);

  await refused(canopy, ['merge', 'fix'], /secret\.txt\n.*pre-commit hook failed/);
  expect([ran(), has(repo, 'a.txt')]).toEqual([['pre-commit'], false]);
  fix.write({ 'secret.txt': null, 'b.txt': 'b\n' });
  await canopy.json(['merge', 'fix', '-m', 'Fix it']);
  await canopy.json(['push', 'fix']);
  expect(ran()).toEqual(['pre-commit', 'pre-merge-commit', 'commit-msg', 'post-merge', 'pre-push']);
  expect(repo.git('log', '-1', '--format=%B')).toBe('Fix it\n\nChecked: yes');
  expect(repo.git('ls-remote', 'origin')).toContain(fix.git('rev-parse', 'HEAD'));
});

test("work is never committed without the repository's own filter", async ({ canopy }) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  repo.git('config', 'filter.crypt.clean', 'tr a-z n-za-m');
  repo.git('config', 'filter.crypt.smudge', 'tr a-z n-za-m');
  fix.write({ '.gitattributes': '*.key filter=crypt\n', 'a.key': 'secret\n' });
  await refused(canopy, ['merge', 'fix'], /canopy trust/);
  await canopy.run(['trust', '--yes']);
  await canopy.run(['merge', 'fix']);
  expect([repo.git('show', 'main:a.key'), repo.read('a.key')]).toEqual(['frperg', 'secret\n']);
});

test('signing prompts on the terminal, and a merge stops if the files change meanwhile', async ({ canopy }) => {
  canopy.install('gpg', SIGNER);
  const fix = await worktree(canopy, 'fix');
  canopy.repo.git('config', '--global', 'commit.gpgsign', 'true');
  fix.write({ 'a.txt': 'a\n' });
  const env = { ASKS: '1' };
  const command = canopy.terminal(process.execPath, [BIN, 'merge', 'fix'], { env });
  await command.shows('Passphrase:');
  fix.write({ 'a.txt': 'changed\n' });
  command.type('open\r');
  await command.shows('changed in the meantime');

  const ui = await canopy.open({ env });
  ui.prefix('M');
  await ui.shows('1 file of main will change');
  ui.type('\r');
  await ui.shows('Passphrase:');
  ui.type('open\r');
  await ui.shows('Merged fix into main');
  expect(canopy.repo.git('cat-file', 'commit', 'main')).toContain('gpgsig');
});
