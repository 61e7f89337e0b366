import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { thisBoot, thisMachine } from '../../src/store/machine.ts';
import { stateFolderIn } from '../../src/store/state-folder.ts';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { makeRepo } from '../support/repo.js';

/** Returns a function that runs canopy under another hostname and machine id, and gives its JSON. */
function machine({ skip }, canopy, name, id) {
  const idFile = join(canopy.sandbox, `${name}.id`);
  writeFileSync(idFile, id);
  const enter = 'hostname "$1" && mount --bind "$2" /etc/machine-id && shift 2 && exec "$@"';
  const run = (...command) =>
    spawnSync('unshare', ['-Urum', 'sh', '-c', enter, 'sh', name, idFile, ...command], {
      cwd: canopy.repo.root,
      env: canopy.env,
      encoding: 'utf8',
    });
  if (run('true').status !== 0) skip('needs the right to make namespaces, and an /etc/machine-id');
  return (command, ...args) => {
    const { status, stdout, stderr } = run(process.execPath, BIN, command, '--json', ...args);
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  };
}

const names = (panes) => panes.map(({ name }) => name);

test('two machines in one home have a host each and share saved work, and a new hostname loses nothing', async ({
  canopy,
  skip,
}) => {
  const second = machine({ skip }, canopy, 'second', 'b'.repeat(32));
  const renamed = machine({ skip }, canopy, 'renamed', thisMachine().id);
  const { worktree } = await canopy.json(['new', 'fix', '--', 'sleep', '600']);
  const first = await canopy.json(['status']);
  expect(first.stateDir).toBe(canopy.stateDir);

  second('new', 'theirs', '--no-worktree', '--', 'sleep', '600');
  expect(names(second('ls'))).toEqual(['theirs']);
  expect(second('status').stateDir).toBe(join(canopy.stateDir, 'machines/second'));
  expect(renamed('status')).toMatchObject({ pid: first.pid, stateDir: canopy.stateDir });

  writeFileSync(join(worktree, 'work'), 'one');
  const ours = await canopy.json(['checkpoint', 'fix']);
  writeFileSync(join(worktree, 'work'), 'two');
  const theirs = second('checkpoint', 'fix');
  expect(Number(theirs.id)).toBe(Number(ours.id) + 1);
  expect((await canopy.json(['checkpoints', 'fix'])).map(({ id }) => id)).toContain(theirs.id);

  await canopy.run(['rm', 'fix', '--force']);
  second('stop');
  expect(names(second('ls'))).toContain('theirs');
  second('stop');
  const record = canopy.repo.saved('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/removed').split('/')[0];
  expect(JSON.parse(canopy.repo.read(`.git/canopy/records/${record}.json`))).toHaveProperty('removal');

  await canopy.shell('mine');
  await canopy.run(['stop']);
  await eventually(() => !existsSync(first.socket));
  expect(names(renamed('ls'))).toEqual(['mine']);
  renamed('stop');
  expect(JSON.parse(readFileSync(join(canopy.stateDir, 'machine.json'), 'utf8')).name).toBe('renamed');
});

test.each([
  ['with no mark, as an earlier canopy left it', undefined, 'running', true],
  ['of this machine under its last name', { name: 'old', boot: thisBoot() }, 'running', true],
  ['of this machine before it was renamed and restarted', { name: 'old' }, 'killed', true],
  ['of this machine before it got a new id', { id: 'old' }, 'stopped', true],
  ['of a clone with the same id', { name: 'twin' }, 'running', false],
  ['of another machine with the same name', { id: 'other' }, 'running', false],
  ['of another machine', { id: 'other', name: 'other' }, 'stopped', false],
])('whether a state folder %s is used', (_, differences, host, isUsed) => {
  const folder = join(makeRepo(null).sandbox, 'canopy');
  const [mark, socket] = [join(folder, 'machine.json'), join(folder, 'host.sock')];
  mkdirSync(folder);
  writeFileSync(socket, '');
  if (differences) writeFileSync(mark, JSON.stringify({ version: 1, ...thisMachine(), boot: 'other', ...differences }));
  if (host === 'killed') utimesSync(mark, 0, 0);
  if (host === 'stopped') rmSync(socket);
  expect(stateFolderIn(folder) === folder).toBe(isUsed);
});

test('a removal keeps the files while a machine whose processes it cannot see uses the repository', async ({
  canopy,
}) => {
  const store = join(canopy.repo.root, '.git/canopy');
  for (const name of ['alone', 'shared']) await canopy.run(['new', name, '--', 'sleep', '600']);
  const ours = await eventually(() => readdirSync(store).find((name) => name.startsWith('used-by-')));
  expect(await canopy.json(['rm', 'alone'])).toMatchObject({ setAside: null });

  writeFileSync(join(store, ours.replace(/\w+$/, 'another')), 'its own processes');
  const { setAside } = await canopy.json(['rm', 'shared']);
  appendFileSync(join(setAside, 'README.md'), 'written there\n');
  const { path } = await canopy.json(['restore', 'shared']);
  expect(readFileSync(join(path, 'README.md'), 'utf8')).toBe('hello\nwritten there\n');
});
