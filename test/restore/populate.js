import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';

/** Uses each feature that stores something, and stops the host. `run` takes a command line; the agent `fake` must exist. */
export async function populate(run, root) {
  writeFileSync(join(root, '.canopy.toml'), 'check = "true"\n');
  for (const line of [
    ['trust', '--yes'],
    ['account', 'add', 'work'],
    ['new', 'cart', '--agent', 'fake'],
    ['send', 'cart', 'write total.js 42', '--wait'],
    ['wait', 'cart', '--state', 'done', '--timeout', '30'],
    ['comment', 'cart', 'total.js:1', 'Name this number'],
    ['check', 'cart'],
    ['checkpoint', 'cart', '-m', 'Before the tests'],
    ['new', 'gone', '--', 'true'],
    ['rm', 'gone', '--force'],
    ['notify', 'cart', 'off'],
    ['new', 'job', '--no-worktree', '--', 'sh', '-c', 'seq 300; exit 3'],
    ['wait', 'job', '--state', 'exited', '--timeout', '30'],
    ['type', 'cart', 'a draft'],
  ])
    await run(line);
  await eventually(async () => (await run(['capture', 'cart'])).includes('a draft'));
  await run(['send', 'cart', 'And then the tests']);
  await run(['stop']);
}
