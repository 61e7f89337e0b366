// Finds the files that somebody has changed or added in `node_modules`. Its installers record the packages' names but no
// file's content, so within a package this goes by time: it is written in one burst, and an edit comes later.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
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
/** Beside the packages, tools keep caches and launchers in hidden folders. Only these few hold packages. */
const TOOLS_FOLDER = /node_modules\/\.(?!(pnpm|bun|deno|store|ignored(_[^/]*)?)$)[^/]*$/;
const PACKAGE = /^.*node_modules\/(@[^/]+\/)?[^/]+\//s;
const NAME = /(@[\w.~-]+\/)?[\w.~-]+/g;
/** What lies at the top of the folder and is not a tool's own. pnpm hides what is in its way as `.ignored`. */
const OUTERMOST = /^(@[^/]+\/)?(?!\.(?!ignored))[^/]+/;

const packageOf = ({ path }: Written): string => PACKAGE.exec(path)?.[0] ?? '';

/** An installer makes new files. This tells an edit even if it took in every file of a package at once. */
const isOverwritten = ({ at, bornAt }: Written): boolean => at - bornAt >= PAUSE_MS;

/** Returns null if there is no record. The packages of a workspace's member are installed from a folder above it. */
async function recordedNames(top: string, folder: string): Promise<Set<string> | null> {
  const project = dirname(folder);
  const isMember = existsSync(onDisk(top, `${project}/package.json`));
  const records = (isMember ? ['.', ...parentsOf(folder)] : [project])
    .flatMap((above) => RECORDS.map((record) => onDisk(top, `${above}/${record}`)))
    .filter((record) => existsSync(record));
  const texts = await Promise.all(records.map((record) => readFile(record, 'latin1')));
  return records.length > 0 ? new Set(texts.join('\n').match(NAME)) : null;
}

/** Returns the files that were not written together with the rest of their package. `files` is in order of time. */
function outOfStep(files: Written[]): Written[] {
  const packages = new Map<string, { file: Written; burst: number }[]>();
  let burst = 0;
  for (const [index, file] of files.entries()) {
    if (file.at - (files[index - 1]?.at ?? file.at) >= PAUSE_MS) burst++;
    const name = packageOf(file);
    if (!packages.has(name)) packages.set(name, []);
    packages.get(name)?.push({ file, burst });
  }
  return [...packages].flatMap(([name, all]) => {
    const named = (path: string) => all.find(({ file }) => file.path === name + path);
    // An add-on is compiled after its package has been unpacked.
    const unpacked = named('binding.gyp') ? all.filter(({ file }) => !file.path.startsWith(`${name}build/`)) : all;
    const manifests = named('package.json')?.burst;
    const first = manifests === undefined ? 0 : unpacked[0]?.burst;
    const early = unpacked.filter((each) => each.burst === first);
    // The first files may have been moved in from elsewhere, with their times. Then nothing tells which are the edits.
    const isClear = manifests === undefined || (manifests === first && early.length * 2 > unpacked.length);
    // Linked files may be shared with older versions of the package, but its manifest is this version's own.
    const isInstalled = ({ file, burst }: (typeof all)[number]) =>
      file.isLinked ? burst <= (manifests ?? 0) : isClear && burst === first;
    return unpacked.filter((each) => !isInstalled(each) || isOverwritten(each.file)).map(({ file }) => file);
  });
}

/** Returns the files that came after the last install had finished. */
function sinceInstall(files: Written[]): Written[] {
  const end = files.findLast(({ path }) => END_OF_INSTALL.test(path));
  if (!end) return [];
  // If the whole folder was copied here, its files arrived in no particular order.
  const isCopy = end.arrivedAt - end.at >= PAUSE_MS;
  return files.filter(
    ({ at, arrivedAt, isLinked }) => at > end.at || (!isCopy && !isLinked && arrivedAt > end.arrivedAt),
  );
}

/** Returns null if all of the folder may be somebody's work, as when no installer has made it. */
export async function editedNodeFiles(top: string, folder: string): Promise<string[] | null> {
  const files = (await listFiles(top, folder, TOOLS_FOLDER))?.sort((one, other) => one.at - other.at);
  if (files?.length === 0) return [];
  const recorded = await recordedNames(top, folder);
  if (!files || !recorded) return null;
  const paths = new Set(files.map(({ path }) => path));
  const strangers = files.filter(({ path }) => {
    const name = OUTERMOST.exec(path.slice(folder.length))?.[0];
    return name && !(recorded.has(name) && paths.has(`${folder}${name}/package.json`));
  });
  const edited = new Set([...strangers, ...sinceInstall(files), ...outOfStep(files)]);
  return [...edited].map(({ path }) => path).filter((path) => !END_OF_INSTALL.test(path));
}
