// A socket reaches only the machine that made it, so machines that share a home need a state folder each. The first to
// start a host has the usual folder, and the others have one in its `machines`. A file in each says whose it is.
import {
  closeSync,
  existsSync,
  fstatSync,
  linkSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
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
  renewedAt: number;
}

/** A later version may add fields. A damaged mark counts as none. */
function markOf(folder: string): Mark | undefined {
  let file: number | undefined;
  try {
    // The text and the time must be those of one file, though another command may replace it meanwhile.
    file = openSync(join(folder, MARK), 'r');
    const { id, name, boot } = JSON.parse(readFileSync(file, 'utf8'));
    if ([id, name, boot].some((field) => typeof field !== 'string')) return undefined;
    return { id, name, boot, renewedAt: fstatSync(file).mtimeMs };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** A mark that was last renewed before this machine started may be its own, from a host that the shutdown killed. */
const hasRunningHost = (folder: string, { renewedAt }: Mark): boolean =>
  Date.now() - renewedAt < Math.min(MARK_FRESH_MS, uptime() * 1000) && existsSync(join(folder, SOCKET));

/** How well a folder's mark fits this machine, from 0, if it is another's, to `CERTAIN`. */
const CERTAIN = 4;
function fitOf(folder: string, mark: Mark): number {
  const { id, name } = thisMachine();
  if (mark.id === id && mark.name === name) return CERTAIN;
  if (mark.id === id && mark.boot !== '' && mark.boot === thisBoot()) return 3;
  // With one sign changed it is this machine, unless its twin is at work there.
  const fit = mark.id === id ? 2 : mark.name === name ? 1 : 0;
  return fit > 0 && !hasRunningHost(folder, mark) ? fit : 0;
}

/** Undefined for a folder that has no mark, and so is free. */
function fitAt(folder: string): number | undefined {
  const mark = markOf(folder);
  return mark && fitOf(folder, mark);
}

/**
 * This machine's state folder, which may not exist yet. It writes nothing. Each mark is read only once, since one that
 * another command of this machine makes between two readings would pass for another machine's.
 */
export function stateFolderIn(usual: string): string {
  const usualFit = fitAt(usual);
  if (usualFit === CERTAIN) return usual;
  const others = join(usual, OTHERS);
  let names: string[] = [];
  try {
    names = readdirSync(others).sort();
  } catch {
    // No other machine has been here.
  }
  const fits = new Map([[usual, usualFit]]);
  for (const name of names) fits.set(join(others, name), fitAt(join(others, name)));
  const [best] = [...fits].map(([folder, fit = 0]) => ({ folder, fit })).sort((a, b) => b.fit - a.fit);
  if (best?.fit) return best.folder;
  if (usualFit === undefined) return usual;
  const name =
    thisMachine()
      .name.replace(/\..*/, '')
      .replace(/[^\w-]/g, '_')
      .slice(0, 24) || 'unnamed';
  let folder = join(others, name);
  for (let number = 2; fits.get(folder) !== undefined; number++) folder = join(others, `${name}-${number}`);
  return folder;
}

/** The usual folder, given any machine's. */
export const usualFolderOf = (folder: string): string =>
  /\/(canopy|state)\/machines\/[^/]+$/.test(folder) ? dirname(dirname(folder)) : folder;

/** A mark appears whole, or it would pass for a damaged one. Unless it `replaces`, this fails if there is one. */
function writeMark(file: string, mark: Omit<Mark, 'renewedAt'>, replaces: boolean): void {
  // A process on another machine may have the same id.
  const draft = `${file}.${process.pid}-${Math.random().toString(36).slice(2)}`;
  try {
    writeFileSync(draft, `${JSON.stringify({ version: 1, ...mark })}\n`, { mode: 0o600 });
    (replaces ? renameSync : linkSync)(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Marks a folder as this machine's, or renews the mark. False if it has become another's. */
export function markFolder(folder: string): boolean {
  const file = join(folder, MARK);
  // This is asked first, so that a mark which appears after the reading is not taken for a damaged one and replaced.
  const existed = existsSync(file);
  const [before, mark] = [markOf(folder), { ...thisMachine(), boot: thisBoot() }];
  if (before && fitOf(folder, before) === 0) return false;
  const isCurrent = before?.id === mark.id && before.name === mark.name && before.boot === mark.boot;
  try {
    if (isCurrent) utimesSync(file, new Date(), new Date());
    else writeMark(file, mark, existed);
  } catch (error) {
    // A full disk must not keep the host from starting.
    return codeOf(error) !== 'EEXIST' || fitAt(folder) !== 0;
  }
  return true;
}
