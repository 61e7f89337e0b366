import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import pty from 'node-pty';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ProcTable } from '../../src/panes/processes/proc-table.ts';
import { PsTable, parseCpuTime } from '../../src/panes/processes/ps-table.ts';
import { sampleTrees, treeProcesses } from '../../src/panes/processes/trees.ts';

const tables = [['ps', PsTable], ...(process.platform === 'linux' ? [['/proc', ProcTable]] : [])];
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

function startShell(table) {
  const id = randomUUID();
  const shell = pty.spawn('bash', ['--norc', '--noprofile'], {
    env: { PATH: process.env.PATH, HOME: tmpdir(), HISTFILE: '', PANE: id },
  });
  const root = shell.pid;
  const processes = (marker) => treeProcesses({ root, marker }, table);
  onTestFinished(async () => {
    for (const { pid } of await processes(`PANE=${id}`)) process.kill(pid, 'SIGKILL');
  });
  return {
    root,
    marker: `PANE=${id}`,
    type: (text) => shell.write(text),
    sample: async () => (await sampleTrees({ roots: [root] }, table))[root],
    commands: async (marker) => (await processes(marker)).map(({ argv }) => argv.join(' ')).sort(),
  };
}

describe.each(tables)('through %s', (_, Table) => {
  test('the foreground job is followed, and a background one is not', async () => {
    const shell = startShell(new Table());
    const other = startShell(new Table());
    await eventually(shell.sample).toMatchObject({ foreground: null, commands: [['bash', '--norc', '--noprofile']] });
    shell.type('sleep 901 &\rsleep 902\r');
    await eventually(shell.sample).toMatchObject({ foreground: { argv: ['sleep', '902'] } });
    const both = await sampleTrees({ roots: [shell.root, other.root, 2 ** 30] }, new Table());
    expect(Object.keys(both).map(Number).sort()).toEqual([shell.root, other.root].sort());
    expect(both[other.root].foreground).toBeNull();
    shell.type('\x03');
    await eventually(shell.sample).toMatchObject({ foreground: null });
  });

  test("a grandchild's CPU time counts", async () => {
    const shell = startShell(new Table());
    shell.type(`sh -c 'sh -c "while :; do :; done"; :'\r`);
    await eventually(async () => (await shell.sample()).cpuMs).toBeGreaterThan(300);
  });

  test('E3: an orphan of the session belongs to the pane, and so does a daemon with its marker', async () => {
    const shell = startShell(new Table());
    const daemon = `child_process.spawn('sleep', ['904'], { detached: true, stdio: 'ignore' }).unref()`;
    shell.type(`(nohup sleep 903 >/dev/null 2>&1 &); '${process.execPath}' -e "${daemon}"\r`);
    const own = ['bash --norc --noprofile', 'sleep 903'];
    await eventually(() => shell.commands(shell.marker)).toEqual([...own, 'sleep 904']);
    expect(await shell.commands()).toEqual(own);
  });
});

test.runIf(process.platform === 'linux')('the CPU time of a reaped child stays in the total', async () => {
  const shell = startShell(new ProcTable());
  shell.type(`sh -c 'while :; do :; done'\r`);
  await eventually(async () => (await shell.sample()).cpuMs).toBeGreaterThan(300);
  shell.type('\x03');
  await eventually(() => shell.commands()).toHaveLength(1);
  expect((await shell.sample()).cpuMs).toBeGreaterThan(280);
});

test("each of ps's time formats is read", () => {
  expect(['0:01.25', '61:00.00', '01:02:03', '1-00:00:01'].map(parseCpuTime)).toEqual([
    1250, 3_660_000, 3_723_000, 86_401_000,
  ]);
});
