import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';
import { checkout, numberedLines } from '../support/repo.js';

export const LONG = numberedLines(200);
export const edited = (text, ...numbers) =>
  numbers.reduce((result, number) => result.replace(`line ${number}\n`, `line ${number} edited\n`), text);

/** A worktree with a pane that only sits there. `base` is committed first, and `changes` are left uncommitted. */
export async function worktree(canopy, { name = 'cart', base, changes = {}, command = ['cat'] } = {}) {
  if (base) canopy.repo.commit(base);
  const files = checkout((await canopy.json(['new', name, '--', ...command])).worktree, canopy.repo.env);
  files.write(changes);
  return files;
}

/** The fake agent, and a way to wait for the prompts that it gets. */
export async function listeningAgent(canopy, name = 'cart') {
  const log = join(canopy.sandbox, `${name}.log`);
  const { files } = await canopy.agent(name, '--env', `FAKE_LOG=${log}`);
  const read = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : []);
  return { files, prompts: (count) => eventually(() => read().length >= count && read().map(({ prompt }) => prompt)) };
}

export async function review(canopy, { name = 'cart', shows = /\d+\/\d+ viewed/, ...options } = {}) {
  await canopy.run(['focus', name]);
  const ui = await canopy.open(options);
  ui.prefix('r');
  await ui.shows(shows);
  await ui.hides('checking…');
  return ui;
}

export const cursorLine = (ui) =>
  ui.lines
    .find((line) => line.includes('▌'))
    ?.split('▌')
    .at(-1) ?? '';

export const cursorOn = (ui, text) => ui.until(() => cursorLine(ui).includes(text), `the cursor on ${text}`);

export const changedPaths = async (canopy, ...args) =>
  (await canopy.json(['diff', ...args])).files.map(({ path }) => path);
