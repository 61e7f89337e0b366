import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../measure/statistics.js';
import { filled, paneCommand, quiet, several } from '../workloads.js';

const PANES = 40;
const WORKTREES = 12;
const FILES = 2000;
const KEY_GAP_MS = 100;
const PREFIX = '\x02';
const [ESCAPE, UP, DOWN, PAGE_UP, PAGE_DOWN] = ['\x1b', '\x1b[A', '\x1b[B', '\x1b[5~', '\x1b[6~'];
const SCROLLING = [PAGE_DOWN, 'j', 'j', 'k', 'G', PAGE_UP, 'g'];
const TYPING = [...'fix-the-bug', '\x7f', '\x17'];

/** For each: the key that opens it after the prefix, text that shows when it is open, and keys that change it. */
const DIALOGS = {
  palette: [':', 'type to search', [DOWN, PAGE_DOWN, PAGE_DOWN, UP, ...'split', '\x15']],
  files: ['f', 'type to search', [DOWN, PAGE_DOWN, ...'file19', '\x15']],
  help: ['?', 'Keys: press', ['G', 'k', 'g', ...'/pane', '\r']],
  question: ['.', 'Pane name', TYPING],
  form: ['a', 'New agent', [...TYPING, '\t', '\t', ...TYPING]],
  composer: ['e', 'Prompt for', [`\x1b[200~${'A line of a long prompt.\n'.repeat(150)}\x1b[201~`, ...TYPING]],
  queue: ['Q', 'Prompt queue', [...SCROLLING, ...'/12', '\r']],
  sidebar: ['w', 'SIDEBAR', ['G', 'g', 'G', 'g', '/', '1', '2', '\r']],
  processes: ['i', 'Processes ·', ['g', ...SCROLLING]],
  timeline: ['t', 'Timeline', ['g', ...SCROLLING]],
  comparison: ['=', 'Compare worktrees', [...'jjjk']],
  conflict: ['K', 'conflicts with', SCROLLING],
  merge: ['M', 'Merge work into', [PAGE_DOWN, PAGE_DOWN, '\t', '\x12', ...TYPING]],
  check: ['v', 'The check passed', ['g', ...SCROLLING]],
  trust: ['T', 'with your rights', SCROLLING],
};

const lines = (count, make) => Array.from({ length: count }, (_, index) => `${make(index)}\n`).join('');
const words = (index) => `${index} ${'one more step '.repeat(1 + (index % 7))}`;

/** The sidebar's clocks are left out, since they change with no key. */
const steady = (screen) =>
  screen.replaceAll(/ +(?:working|waiting|idle|done|starting|running)(?: \d+[sm])?| \d+[sm] +·? */g, '');

/** The time that the process's main thread has run, which a busy machine does not add to. */
const cpuMs = (pid) => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'latin1'), 10) / 1e6;

/** Gives every dialog more than fits on the screen. */
async function fillProject(session, directory) {
  const { project, env } = session;
  const check = lines(300, (index) => `echo ${words(index)}`);
  writeFileSync(join(project, '.canopy.toml'), `check = '''\n${check}'''\n`);
  for (const args of ['add .', '-c user.name=bench -c user.email=bench@example.invalid commit -m check'])
    execFileSync('git', args.split(' '), { cwd: project, env });
  await session.run(['trust', '--yes']);

  const crowd = filled(directory, 'work', 100, 'for n in {1..150}; do sleep 9$n & done; exec cat');
  for (const pane of [crowd, ...several(WORKTREES - 1, 'tree', quiet)]) {
    const { worktree } = JSON.parse(await session.run(['new', pane.name, '--json', '--', ...paneCommand(pane)]));
    if (['work', 'tree001'].includes(pane.name))
      writeFileSync(
        join(worktree, 'notes.txt'),
        lines(150, (index) => `${pane.name} ${words(index)}`),
      );
    for (let file = 0; pane === crowd && file < FILES; file++) writeFileSync(join(worktree, `file${file}.js`), '');
  }
  const others = several(PANES, 'pane', quiet);
  // These panes are taken for agents and never show a prompt, so what is sent to them stays in the queue.
  for (const pane of others)
    await session.run(['new', pane.name, '--no-worktree', '--agent', 'copilot', '--', ...paneCommand(pane)]);
  for (const round of [1, 2, 3]) await session.run(['send', others.map(({ name }) => name).join(), words(round)]);
  await session.run(['focus', 'work']);
}

export async function timeKeys(terminal, [opener, shows, keys]) {
  terminal.type(PREFIX + opener);
  await terminal.shows(shows);
  await terminal.settle(1000);
  const times = [];
  for (const key of keys) {
    const [before, cpuBefore] = [steady(terminal.text), cpuMs(terminal.pid)];
    const typedAt = terminal.type(key);
    const what = `what ${JSON.stringify(key.slice(0, 8))} does after "${shows}"`;
    const ms = (await terminal.until(what, (screen) => steady(screen) !== before)) - typedAt;
    await terminal.settle(KEY_GAP_MS);
    times.push({ ms, cpu: cpuMs(terminal.pid) - cpuBefore });
  }
  terminal.type(ESCAPE);
  await terminal.until(`"${shows}" closed`, (screen) => !screen.includes(shows));
  return times;
}

export const dialogs = {
  name: 'dialogs',
  title: 'A key in any dialog or list repaints within 16 ms, with long contents',
  only: ['canopy'],
  figures: {
    ...Object.fromEntries(Object.keys(DIALOGS).map((name) => [name, [`${name}, slowest key`, 'ms']])),
    median: ['key to repaint, median of all', 'ms'],
    slowest: ['key to repaint, slowest of all', 'ms'],
    cpu: ["the client's CPU time for a key, median", 'ms'],
    mostCpu: ["the client's CPU time for a key, most", 'ms'],
  },
  targets: [{ figure: 'slowest', atMost: 16 }],
  async measure({ open, directory }) {
    const session = await open([quiet('first')]);
    await fillProject(session, directory);
    await session.terminal.settle(5000);
    const figures = {};
    const all = [];
    for (const [name, dialog] of Object.entries(DIALOGS)) {
      const times = await timeKeys(session.terminal, dialog);
      figures[name] = Math.max(...times.map(({ ms }) => ms));
      all.push(...times);
    }
    const [ms, cpu] = ['ms', 'cpu'].map((figure) => all.map((time) => time[figure]));
    return { ...figures, median: median(ms), slowest: Math.max(...ms), cpu: median(cpu), mostCpu: Math.max(...cpu) };
  },
};
