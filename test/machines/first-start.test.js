// Commands that start together each choose the state folder while one of them is marking it. They must all agree.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { thisBoot, thisMachine } from '../../src/store/machine.ts';
import { markFolder, stateFolderIn } from '../../src/store/state-folder.ts';
import { makeRepo } from '../support/repo.js';

const READS = ['existsSync', 'openSync', 'readFileSync', 'readdirSync', 'statSync', 'fstatSync'];
const OTHER = { id: 'other', name: 'other', boot: 'other' };

function mark(folder, differences) {
  fs.mkdirSync(folder, { recursive: true });
  const file = join(folder, 'machine.json');
  fs.writeFileSync(`${file}.new`, JSON.stringify({ version: 1, ...thisMachine(), boot: thisBoot(), ...differences }));
  fs.renameSync(`${file}.new`, file);
  fs.writeFileSync(join(folder, 'host.sock'), '');
  return file;
}

/** Runs `task`, with `interruption` before its read number `moment`. Undefined if it makes fewer reads. */
function interrupted(task, moment, interruption) {
  let reads = 0;
  const spies = READS.map((name) => {
    const real = fs[name];
    return vi.spyOn(fs, name).mockImplementation((...args) => {
      if (reads++ === moment) interruption();
      return real(...args);
    });
  });
  syncBuiltinESMExports();
  try {
    const result = task();
    return reads > moment ? { result } : undefined;
  } finally {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  }
}

/** Calls `attempt` with a new folder for each moment, until it says that there are no more. */
function atEachMoment(attempt) {
  const { sandbox } = makeRepo(null);
  let moment = 0;
  while (attempt(join(sandbox, `${moment}`, 'canopy'), moment)) moment++;
  expect(moment).toBeGreaterThan(1);
}

test.each([
  ['in a new home', () => {}],
  ['in a home that another machine has used', (usual) => mark(usual, OTHER)],
  ['after a new name and a restart', (usual) => fs.utimesSync(mark(usual, { name: 'old', boot: 'old' }), 0, 0)],
])('%s, a command chooses the folder that another is marking', (_, prepare) => {
  atEachMoment((usual, moment) => {
    prepare(usual);
    const chosen = stateFolderIn(usual);
    const outcome = interrupted(
      () => stateFolderIn(usual),
      moment,
      () => mark(chosen),
    );
    if (outcome) expect(outcome.result, `read ${moment}`).toBe(chosen);
    return outcome;
  });
});

test('a mark that another machine has just made is not written over', () => {
  atEachMoment((usual, moment) => {
    fs.mkdirSync(usual, { recursive: true });
    const outcome = interrupted(
      () => markFolder(usual),
      moment,
      () => mark(usual, OTHER),
    );
    if (outcome) expect(outcome.result, `read ${moment}`).toBe(false);
    return outcome;
  });
});
