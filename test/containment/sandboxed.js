import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test as base } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';
import { checkout } from '../support/repo.js';
import { inPane } from './inside.js';

export const test = base.extend({
  bwrap: [async ({ skip }, use) => use(needsProgram({ skip }, 'bwrap')), { auto: true }],
});

export const soon = (read) => expect.poll(read, { timeout: 30_000 });

/** A script that prints the number of each of these commands that succeeds. */
export const whichWork = (commands) =>
  commands.map((command, index) => `(${command}) >/dev/null 2>&1 && echo ${index}`).join('\n');
export const worked = (commands, { printed }) =>
  printed.split('\n').flatMap((line) => (line ? (commands[line] ?? line) : []));

/** Runs the same commands twice. Without the sandbox all have to work, and in it only the `allowed` ones. */
export async function onlyOutside(canopy, guarded, { allowed = [], env, agent } = {}) {
  const attempts = [...allowed, ...guarded];
  const run = async (name, ...flags) =>
    worked(
      attempts,
      await inPane(canopy, name, [...flags, ...(agent ? ['--agent', agent] : [])], whichWork(attempts), { env }),
    );
  expect(await run('free')).toEqual(attempts);
  expect(await run('held', '--sandbox')).toEqual(allowed);
}

const SERVE = `mkdir -p .talk; echo '*' > .talk/.gitignore
  while :; do
    if test -e .talk/ask; then mv .talk/ask .talk/asked; bash -e .talk/asked > .talk/saying 2>&1 || echo "failed" >> .talk/saying; mv .talk/saying .talk/said; fi
    sleep 0.05
  done`;

/** A sandboxed pane that stays. `inside` runs a script there and resolves to what it printed; `outside` is its checkout. */
export async function sandboxed(canopy, name, flags = []) {
  const pane = await canopy.json(['new', name, '--sandbox', ...flags, '--', 'bash', '-c', SERVE]);
  const file = (each) => join(pane.cwd, '.talk', each);
  const screen = () => canopy.run(['capture', name]);
  await eventually(() => existsSync(file('.gitignore')), screen);
  const inside = async (script) => {
    writeFileSync(file('draft'), script);
    renameSync(file('draft'), file('ask'));
    await eventually(() => existsSync(file('said')), screen);
    renameSync(file('said'), file('heard'));
    return readFileSync(file('heard'), 'utf8').trim();
  };
  return { ...pane, inside, outside: checkout(pane.cwd, canopy.repo.env) };
}
