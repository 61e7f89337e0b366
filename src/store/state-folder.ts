// A socket reaches only the machine that made it, so machines that share a home need a state folder each. The first to
// start a host has the usual folder, and the others have one in its `machines`. A file in each says whose it is.
import { existsSync, readdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf } from './errors.ts';
import { thisBoot, thisMachine } from './machine.ts';

const OTHERS = 'machines';
const MARK = 'machine.json';
export const SOCKET = 'host.sock';

/** A running host renews its mark this often. */
export const RENEW_MARK_MS = 60_000;
/** This allows for a network disk's cache, and for clocks that differ a little. */
const MARK_FRESH_MS = 5 * RENEW_MARK_MS;

interface Mark {
  id: string;
  name: string;
  boot: string;
}

/** A later version may add fields. A damaged mark counts as none. */
function markOf(folder: string): Mark | undefined {
  try {
    const { id, name, boot } = JSON.parse(readFileSync(join(folder, MARK), 'utf8'));
    return [id, name, boot].every((field) => typeof field === 'string') ? { id, name, boot } : undefined;
  } catch {
    return undefined;
  }
}

/** A mark that was last renewed before this machine started may be its own, from a host that the shutdown killed. */
function hasRunningHost(folder: string): boolean {
  const age = Date.now() - (statSync(join(folder, MARK), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return age < Math.min(MARK_FRESH_MS, uptime() * 1000) && existsSync(join(folder, SOCKET));
}

/** How well a folder's mark fits this machine, from 0, if it is another's, to `CERTAIN`. */
const CERTAIN = 4;
function fitOf(folder: string): number {
  const [mark, { id, name }] = [markOf(folder), thisMachine()];
  if (!mark) return 0;
  if (mark.id === id && mark.name === name) return CERTAIN;
  if (mark.id === id && mark.boot !== '' && mark.boot === thisBoot()) return 3;
  // With one sign changed it is this machine, unless its twin is at work there.
  const fit = mark.id === id ? 2 : mark.name === name ? 1 : 0;
  return fit > 0 && !hasRunningHost(folder) ? fit : 0;
}

/** This machine's state folder, which may not exist yet. It writes nothing. */
export function stateFolderIn(usual: string): string {
  if (fitOf(usual) === CERTAIN) return usual;
  const others = join(usual, OTHERS);
  let names: string[] = [];
  try {
    names = readdirSync(others).sort();
  } catch {
    // No other machine has been here.
  }
  const [best] = [usual, ...names.map((name) => join(others, name))]
    .map((folder) => ({ folder, fit: fitOf(folder) }))
    .sort((a, b) => b.fit - a.fit);
  if (best?.fit) return best.folder;
  if (!markOf(usual)) return usual;
  const name =
    thisMachine()
      .name.replace(/\..*/, '')
      .replace(/[^\w-]/g, '_')
      .slice(0, 24) || 'unnamed';
  let folder = join(others, name);
  for (let number = 2; markOf(folder); number++) folder = join(others, `${name}-${number}`);
  return folder;
}

/** The usual folder, given any machine's. */
export const usualFolderOf = (folder: string): string =>
  /\/(canopy|state)\/machines\/[^/]+$/.test(folder) ? dirname(dirname(folder)) : folder;

/** Marks a folder as this machine's, or renews the mark. False if it has become another's. */
export function markFolder(folder: string): boolean {
  const file = join(folder, MARK);
  const [before, mark] = [markOf(folder), { ...thisMachine(), boot: thisBoot() }];
  if (before && fitOf(folder) === 0) return false;
  const text = `${JSON.stringify({ version: 1, ...mark })}\n`;
  try {
    if (JSON.stringify(before) === JSON.stringify(mark)) utimesSync(file, new Date(), new Date());
    else if (!existsSync(file)) writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
    else {
      writeFileSync(`${file}.${process.pid}`, text, { mode: 0o600 });
      renameSync(`${file}.${process.pid}`, file);
    }
  } catch (error) {
    // A full disk must not keep the host from starting.
    return codeOf(error) !== 'EEXIST' || !markOf(folder) || fitOf(folder) > 0;
  }
  return true;
}
