// Finds the files that somebody has changed or added in `node_modules`. Its installers record the packages' names but no
// file's content, so within a package this goes by time: it is written in one burst, and an edit comes later.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { onDisk, parentsOf } from '../../git/raw-path.ts';
import { listFiles, type Written } from './files.ts';

/** A pause of this length ends a burst. */
const PAUSE_MS = 1000;
/** An installer writes one of these when it has finished, so whatever is newer is an edit, however soon it came. */
const END_OF_INSTALL =
  /\/(\.package-lock\.json|\.modules\.yaml|\.pnpm\/lock\.yaml|\.pnpm-workspace-state[^/]*|\.yarn-integrity|\.yarn-state\.yml)$/;
/** These name the installed packages, at the top of their project. Bun and Deno leave only their lockfile. */
const RECORDS = [
  ...['.package-lock.json', '.modules.yaml', '.pnpm/lock.yaml', '.yarn-integrity', '.yarn-state.yml'].map(
    (name) => `node_modules/${name}`,
  ),
  ...['bun.lock', 'bun.lockb', 'deno.lock'],
];
/** Tools keep caches and launchers in hidden folders. Only these few hold packages. */
const TOOLS_FOLDER = /^\.(?!(pnpm|bun|deno|store|ignored(_.*)?)$)/;
const PACKAGE = /^.*node_modules\/(@[^/]+\/)?[^/]+\//s;
const NAME = /(@[\w.~-]+\/)?[\w.~-]+/g;
/** What lies at the top of the folder and is not a tool's own. pnpm hides what is in its way as `.ignored`. */
const OUTERMOST = /^(@[^/]+\/)?(?!\.(?!ignored))[^/]+/;

const packageOf = ({ path }: Written): string => PACKAGE.exec(path)?.[0] ?? '';

/** Returns null if there is no record. A workspace's packages are installed from a folder above it. */
async function recordedNames(top: string, folder: string): Promise<Set<string> | null> {
  const records = ['.', ...parentsOf(folder)]
    .flatMap((above) => RECORDS.map((record) => onDisk(top, `${above}/${record}`)))
    .filter((record) => existsSync(record));
  const texts = await Promise.all(records.map((record) => readFile(record, 'latin1')));
  return records.length > 0 ? new Set(texts.join('\n').match(NAME)) : null;
}

/** Returns null if no installer has made the folder, since all of it may then be somebody's work. */
export async function editedNodeFiles(top: string, folder: string): Promise<string[] | null> {
  const files = (await listFiles(top, folder, TOOLS_FOLDER)).sort((one, other) => one.at - other.at);
  if (files.length === 0) return [];
  const recorded = await recordedNames(top, folder);
  if (!recorded) return null;
  const burstOf = new Map<string, number>();
  const firstBurstOf = new Map<string, number>();
  let burst = 0;
  for (const [index, file] of files.entries()) {
    if (file.at - (files[index - 1]?.at ?? file.at) >= PAUSE_MS) burst++;
    burstOf.set(file.path, burst);
    if (!firstBurstOf.has(packageOf(file))) firstBurstOf.set(packageOf(file), burst);
  }
  const installedAt = files.findLast(({ path }) => END_OF_INSTALL.test(path))?.at ?? Number.POSITIVE_INFINITY;

  const isEdited = (file: Written) => {
    const name = packageOf(file);
    if (END_OF_INSTALL.test(file.path)) return false;
    const outermost = OUTERMOST.exec(file.path.slice(folder.length))?.[0];
    if (file.at > installedAt || (outermost && !recorded.has(outermost))) return true;
    // An add-on is compiled after its package has been unpacked.
    if (file.path.startsWith(`${name}build/`) && burstOf.has(`${name}binding.gyp`)) return false;
    const manifests = burstOf.get(`${name}package.json`);
    // Linked files may be shared with older versions of the package, but its manifest is this version's own.
    const unpacked = manifests === undefined ? 0 : file.isLinked ? manifests : firstBurstOf.get(name);
    return (burstOf.get(file.path) ?? 0) > (unpacked ?? 0);
  };
  return files.filter(isEdited).map(({ path }) => path);
}
