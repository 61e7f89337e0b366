import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHunks } from '../../src/worktree/diff/hunks.ts';
import * as jobs from '../../src/worktree/jobs.ts';
import { checkout, makeRepo, numberedLines } from '../support/repo.js';

async function review({ at }, options) {
  const range = await jobs.resolveRange({ ...at, base: 'main', scope: 'branch', ...options });
  const entries = {};
  for (const file of await jobs.diffFiles({ ...at, ...range, ...options })) {
    const [patch] = await jobs.filePatches({ ...at, files: [file], ...options });
    const signs = { added: '+', removed: '-', context: ' ' };
    const lines = patch.hunks.flatMap((hunk) => hunk.lines);
    const body = lines.map((line) => signs[line.kind] + line.text + (line.noNewline ? '$' : ''));
    entries[file.path] = { ...file, ...patch, body };
  }
  return entries;
}

test('the branch scope holds committed, staged, unstaged and untracked work', async () => {
  const agent = makeRepo().addWorktree();
  agent.commit({ committed: 'a\n' });
  agent.write({ staged: 'b\n', untracked: 'c\n', 'README.md': 'bye\n' });
  agent.git('add', 'staged');
  expect(Object.keys(await review(agent))).toEqual(['README.md', 'committed', 'staged', 'untracked']);
  expect(Object.keys(await review(agent, { scope: 'uncommitted' }))).toEqual(['README.md', 'staged', 'untracked']);
  const summary = await jobs.summarise({ ...agent.at, base: 'main' });
  expect(summary).toMatchObject({ branch: 'agent', added: 4, removed: 1, files: 4 });
});

test("only the agent's work shows as the base advances, is merged and is rebased onto", async () => {
  const repo = makeRepo();
  const agent = repo.addWorktree();
  agent.commit({ mine: 'a\n' });
  repo.commit({ theirs: 'b\n' });
  expect(Object.keys(await review(agent))).toEqual(['mine']);
  agent.git('merge', '--no-commit', 'main');
  expect(Object.keys(await review(agent))).toEqual(['mine']);
  agent.git('merge', '--abort');
  agent.git('rebase', 'main');
  expect(Object.keys(await review(agent))).toEqual(['mine']);
});

test('the real HEAD is read after a rename and after detaching', async () => {
  const agent = makeRepo().addWorktree();
  agent.git('branch', '-m', 'renamed');
  expect((await jobs.summarise({ ...agent.at, base: 'main' })).branch).toBe('renamed');
  agent.git('checkout', '--detach');
  agent.commit({ a: 'a\n' });
  expect(await jobs.summarise({ ...agent.at, base: 'main' })).toMatchObject({ branch: null, added: 1 });
});

test('diff settings change nothing', async () => {
  const repo = makeRepo({ a: `\n${numberedLines(20)}` });
  repo.write({ a: `\n${numberedLines(20).replace('line 1\n', 'x\n').replace('line 15\n', 'y\n')}` });
  const range = await jobs.resolveRange({ ...repo.at, base: 'main', scope: 'branch' });
  const both = async () => [await review(repo), String(await jobs.diffText({ ...repo.at, ...range }))];
  const plain = await both();
  expect(plain[1]).toContain('--- a/a\n+++ b/a\n');
  const diff =
    'noprefix\nmnemonicPrefix\nsuppressBlankEmpty\nexternal=false\ncontext=9\ninterHunkContext=20\norderFile=x';
  repo.write({ '.git/config': `${repo.read('.git/config')}[color]\nui=always\n[diff]\n${diff}\n` });
  expect(await both()).toEqual(plain);
});

test('a deleted or unrelated base is an error, not an empty diff', async () => {
  const repo = makeRepo();
  await expect(review(repo, { base: 'gone' })).rejects.toThrow(/"gone".*may have been deleted/);
  await expect(jobs.summarise({ ...repo.at, base: 'gone' })).rejects.toThrow(/may have been deleted/);
  repo.git('checkout', '--orphan', 'other');
  repo.commit({}, 'Unrelated');
  await expect(review(repo)).rejects.toThrow(/shares no history/);
});

test('a repository without commits shows its files as added', async () => {
  const repo = makeRepo(null);
  repo.write({ a: 'a\n' });
  expect((await review(repo)).a.body).toEqual(['+a']);
  expect((await review(repo, { scope: 'uncommitted' })).a.body).toEqual(['+a']);
});

test('every kind of change has a right, labelled body', async () => {
  const repo = makeRepo({
    old: numberedLines(10),
    run: 'x\n',
    image: Buffer.from([0, 1]),
    crlf: 'a\r\nb\r\n',
    latin: Buffer.from('caf\xe9\n', 'latin1'),
    tail: 'end\n',
    sql: '-- comment\n++ more\n',
    becomesLink: 'text\n',
    deleted: 'gone',
  });
  repo.write({
    old: null,
    new: numberedLines(10),
    image: Buffer.from([0, 1, 2]),
    crlf: 'a\r\nc\r\n',
    latin: 'café\n',
    tail: 'end',
    sql: '++ more\n',
    empty: '',
    becomesLink: null,
    deleted: null,
  });
  chmodSync(join(repo.path, 'run'), 0o755);
  symlinkSync('run', join(repo.path, 'link'));
  symlinkSync('tail', join(repo.path, 'becomesLink'));
  expect(await review(repo)).toMatchObject({
    new: { status: 'renamed', oldPath: 'old', notes: ['Renamed from old'], body: [] },
    run: { notes: ['Mode changed from 100644 to 100755'], body: [] },
    image: { binary: true, notes: ['Binary file changed: 2 bytes to 3 bytes'], body: [] },
    link: { notes: ['Symbolic link'], body: ['+run$'] },
    becomesLink: { notes: ['Changed from a file to a symbolic link'], body: ['-text', '+tail$'] },
    empty: { status: 'added', notes: ['Empty file'] },
    crlf: { body: [' a\r', '-b\r', '+c\r'] },
    latin: { notes: ['Not UTF-8: some characters cannot be shown'], body: ['-caf\ufffd', '+café'] },
    tail: { body: ['-end', '+end$'] },
    sql: { body: ['--- comment', ' ++ more'], removed: 1 },
    deleted: { status: 'deleted', body: ['-gone$'], newBlob: null },
  });
});

test("a submodule's new commit and its uncommitted edits are labelled", async () => {
  const repo = makeRepo();
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepo().path, 'lib');
  repo.commit();
  const lib = checkout(join(repo.path, 'lib'), repo.env);
  lib.write({ edit: 'x' });
  expect((await review(repo)).lib.notes).toEqual([expect.stringMatching(/uncommitted changes/)]);
  const commit = lib.commit().slice(0, 12);
  expect((await review(repo)).lib.notes).toEqual([expect.stringMatching(`^Submodule changed: \\w+ to ${commit}$`)]);
});

test('odd names and content arrive unchanged, for the screen to spell out', async () => {
  const repo = makeRepo();
  const names = ['a b', 'q"uo\'te', '100%s', 'é', '-f', ':(top)*', 'tab\there', 'line\nfeed', '\x1b[2J', '\u202eevil'];
  repo.write(Object.fromEntries(names.map((name, index) => [name, `\x1b[2J${index}\n`])));
  const entries = await review(repo);
  for (const [index, name] of names.entries())
    expect(entries[name]).toMatchObject({ body: [`+\x1b[2J${index}`], added: 1 });
});

test.runIf(process.platform === 'linux')('a name that is not UTF-8 is listed with its body', async () => {
  const repo = makeRepo();
  writeFileSync(Buffer.concat([Buffer.from(`${repo.path}/caf`), Buffer.from([0xe9])]), 'x\n');
  expect((await review(repo))['caf\ufffd'].body).toEqual(['+x']);
});

test('an error spells out control characters', async () => {
  await expect(review(makeRepo(), { base: '\x1b[2J' })).rejects.toThrow('"^[[2J"');
});

test('oversized and generated files are marked, and still open', async () => {
  const repo = makeRepo({ '.gitattributes': 'made.js linguist-generated\nmine.lock -linguist-generated\n' });
  repo.write({
    big: numberedLines(10_001),
    fits: numberedLines(10_000),
    'made.js': 'a',
    'x/yarn.lock': 'b',
    'mine.lock': 'c',
  });
  const entries = Object.values(await review(repo));
  expect(entries.filter((file) => file.oversized).map((file) => [file.path, file.body.length])).toEqual([
    ['big', 10_001],
  ]);
  expect(entries.filter((file) => file.generated).map((file) => file.path)).toEqual(['made.js', 'x/yarn.lock']);
});

test('a diff beyond the cap says so', async () => {
  const repo = makeRepo({ wide: 'a' });
  repo.write({ wide: 'b'.repeat(17 * 2 ** 20) });
  expect((await review(repo)).wide.notes).toEqual(['Not shown: the diff is over 16.0 MB']);
});

test('whitespace can be ignored', async () => {
  const repo = makeRepo({ a: 'x\n'.repeat(2), b: 'one\ntwo\n' });
  repo.write({ b: '  one\nthree\n' });
  const { b } = await review(repo, { ignoreWhitespace: true });
  expect(b).toMatchObject({ added: 1, removed: 1, body: ['   one', '-two', '+three'] });
});

function applyHunks(old, hunks) {
  const source = old.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const result = [];
  let used = 0;
  for (const hunk of hunks) {
    const start = hunk.oldLines === 0 ? hunk.oldStart : hunk.oldStart - 1;
    result.push(...source.slice(used, start));
    used = start + hunk.oldLines;
    for (const line of hunk.lines) {
      const text = line.text + (line.noNewline ? '' : '\n');
      if (line.kind !== 'added') expect(source[line.oldLine - 1]).toBe(text);
      if (line.kind !== 'removed') expect(result.push(text)).toBe(line.newLine);
    }
  }
  return [...result, ...source.slice(used)].join('');
}

test('for random edits, the hunks turn the old file into the new one and the counts are those of git', async () => {
  const line = fc.constantFrom(
    'a',
    'b',
    'c',
    '',
    ' ',
    'é\r',
    '-- x',
    '++ y',
    '@@ -1 +1 @@',
    '\\ No newline',
    'diff --git',
  );
  const kept = line.map((text) => [[text], [text]]);
  const piece = fc.oneof({ weight: 5, arbitrary: kept }, fc.tuple(fc.array(line), fc.array(line)));
  const edit = fc.tuple(fc.array(piece, { maxLength: 40, size: 'max' }), fc.boolean(), fc.boolean());
  const edits = fc.sample(edit, { seed: 5, numRuns: 100 });
  const side = (which) =>
    Object.fromEntries(
      edits.map(([pieces, ...ends], n) => [
        `f${n}`,
        pieces.flatMap((pair) => pair[which]).join('\n') + (ends[which] ? '\n' : ''),
      ]),
    );
  const [before, after] = [side(0), side(1)];
  const repo = makeRepo(before);
  repo.write(after);
  for (const context of [0, 3]) {
    const entries = await review(repo, { context });
    for (const name in before) expect(applyHunks(before[name], entries[name]?.hunks ?? [])).toBe(after[name]);
    const count = (file, sign) => file.body.filter((text) => text[0] === sign).length;
    const numstat = repo.git('diff', '--numstat').split('\n');
    expect(Object.values(entries).map((file) => `${file.added}\t${file.removed}\t${file.path}`)).toEqual(numstat);
    expect(Object.values(entries).map((file) => `${count(file, '+')}\t${count(file, '-')}\t${file.path}`)).toEqual(
      numstat,
    );
  }
});

test('the hunk parser takes any text, and invents no lines', () => {
  const row = fc.oneof(fc.string(), fc.constantFrom('@@ -1,999999999999 +0,0 @@', '@@ -1 +1 @@', '\\', '+', '-', ' '));
  const holds = (rows) => parseHunks(rows.join('\n')).flatMap((hunk) => hunk.lines).length <= rows.length;
  fc.assert(fc.property(fc.array(row), holds), { seed: 8, numRuns: 1000 });
});
