import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { checkout } from '../support/repo.js';

const CREDENTIAL = 'protocol=https\nhost=example.invalid\n\n';

/** Each setting, with a plain git command that runs it. */
const PROGRAMS = {
  'core.fsmonitor': 'status',
  'diff.external': 'diff HEAD~ -- plain',
  'diff.x.command': 'diff HEAD~ -- a.txt',
  'diff.x.textconv': 'diff --no-ext-diff HEAD~',
  'merge.x.driver': 'merge-tree --write-tree main side',
  'gpg.program': 'commit-tree -S -m x HEAD^{tree}',
  'core.sshCommand': 'ls-remote ssh://example.invalid/x',
  'credential.helper': 'credential fill',
  'core.editor': 'commit --allow-empty',
};
const FILTERS = {
  'filter.x.clean': 'hash-object a.txt',
  'filter.x.smudge': 'cat-file --filters HEAD:a.txt',
  'filter.y.process': 'hash-object --path b.dat a.txt',
};
const HOOKS = 'pre-commit commit-msg post-commit post-checkout pre-merge-commit post-merge post-index-change';

const COMMANDS = `ls; worktrees; diff a; diff a --scope uncommitted; diff a --against b; show a a.txt; conflicts; log;
  comment a a.txt:1 hm; checkpoint a; checkpoints a`;
/** These write files or commits, so they may refuse for want of trust. */
const WRITING =
  'new c; rewind a ID; merge b --squash -m Land --no-verify; merge a --no-verify; rm a --force; restore a';

test.for([
  ['programs and hooks', PROGRAMS],
  ['filters', FILTERS],
])("a repository's own %s run under plain git, and under no command", async ([, settings], { canopy }) => {
  const { repo } = canopy;
  repo.commit({ '.gitattributes': '*.txt diff=x merge=x filter=x\n*.dat filter=y\n', 'a.txt': 'one\n', 'b.dat': '1' });
  repo.git('checkout', '-b', 'side');
  repo.commit({ 'a.txt': 'side\n' });
  repo.git('checkout', 'main');
  repo.commit({ 'a.txt': 'two\n', plain: 'x' });
  for (const name of ['a', 'b']) {
    const files = checkout((await canopy.json(['new', name, '--', 'sleep', '999'])).cwd, repo.env);
    files.commit({ 'a.txt': `${name}\n` });
    files.write({ 'b.dat': name });
  }

  const marks = join(canopy.sandbox, 'ran');
  mkdirSync(marks);
  const probe = (name, folder) => {
    writeFileSync(join(folder, name), `#!/bin/sh\n: > '${marks}/${name}'\nexit 1\n`, { mode: 0o755 });
    return join(folder, name);
  };
  const hooks = join(repo.root, '.git/hooks');
  mkdirSync(hooks, { recursive: true });
  const provesItRuns = (name, command) => {
    const env = { ...repo.env, GIT_TERMINAL_PROMPT: '0' };
    spawnSync('git', command.split(' '), { cwd: repo.root, env, input: CREDENTIAL });
    expect(readdirSync(marks)).toContain(name);
  };
  // Through an include, which is the less obvious way in.
  repo.git('config', 'include.path', 'more');
  for (const [key, command] of Object.entries(settings)) {
    repo.git('config', '--file', '.git/more', key, probe(key, canopy.sandbox));
    provesItRuns(key, command);
  }
  for (const hook of [...HOOKS.split(' '), 'reference-transaction']) probe(hook, hooks);
  provesItRuns('reference-transaction', 'update-ref refs/heads/x HEAD');
  for (const name of readdirSync(marks)) rmSync(join(marks, name));

  for (const command of COMMANDS.split(/;\s+/)) await canopy.run(command.split(' '));
  const [{ id }] = await canopy.json(['checkpoints', 'a']);
  for (const command of WRITING.replace('ID', id).split('; ')) {
    const { code, stderr } = await canopy.attempt(command.split(' '));
    if (code !== 0)
      expect(`${command}: ${stderr}`).toMatch(settings === FILTERS ? /canopy trust|^restore/ : /conflict/);
  }
  writeFileSync(`${repo.root}.worktrees/b/b.dat`, 'since the squash');
  const ui = await canopy.open();
  await canopy.run(['focus', 'b']);
  await ui.hasFocusOn('b');
  await ui.prefix('r');
  await ui.shows('b.dat');
  expect(readdirSync(marks)).toEqual([]);
});
