// Finds the files that somebody has changed or added among installed packages. No installer records the content of
// every file, so this goes by time: an install writes whole packages in one burst, and an edit comes by itself.
// Where that is in doubt a file counts as edited, since a copy costs little.

import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { onDisk } from '../git/raw-path.ts';

/** A pause of this length ends a burst. */
const PAUSE_MS = 1000;
/** A burst with fewer files may be somebody's edit, even if a `package.json` is among them. */
const FEWEST_INSTALLED = 20;
/** Only an installer writes these. */
const INSTALLERS_RECORD = /(\.dist-info\/RECORD|\/\.pnpm\/lock\.yaml)$/;
/** An installer writes one of these when it has finished, so whatever follows is another burst, however soon. */
const END_OF_INSTALL =
  /\/(\.package-lock\.json|\.modules\.yaml|\.yarn-integrity|\.yarn-state\.yml|\.pnpm-workspace-state[^/]*)$/;
/** Tools keep caches and launchers of their own among the packages. */
const INNER_CACHE = /^(__pycache__|\.bin|\.cache|\.tmp|\.vite(-temp)?)$/;

interface Written {
  path: string;
  at: number;
}

async function listFiles(top: string, folder: string, files: Written[]): Promise<Written[]> {
  for (const name of await readdir(onDisk(top, folder), 'latin1')) {
    const found = lstatSync(onDisk(top, folder + name));
    if (found.isFile()) files.push({ path: folder + name, at: found.mtimeMs });
    else if (found.isDirectory() && !INNER_CACHE.test(name)) await listFiles(top, `${folder}${name}/`, files);
  }
  return files;
}

function burstsOf(files: Written[]): Written[][] {
  const bursts: Written[][] = [];
  let installEndedAt = Number.POSITIVE_INFINITY;
  for (const file of files.sort((one, other) => one.at - other.at)) {
    const last = bursts.at(-1)?.at(-1);
    if (!last || file.at - last.at >= PAUSE_MS || file.at > installEndedAt) {
      bursts.push([]);
      installEndedAt = Number.POSITIVE_INFINITY;
    }
    bursts.at(-1)?.push(file);
    if (END_OF_INSTALL.test(file.path)) installEndedAt = file.at;
  }
  return bursts;
}

const isInstall = (burst: Written[]): boolean =>
  burst.some(({ path }) => INSTALLERS_RECORD.test(path) || END_OF_INSTALL.test(path)) ||
  (burst.length >= FEWEST_INSTALLED && burst.some(({ path }) => path.endsWith('/package.json')));

/** `folder` is a raw path inside `top`, with a final slash. The result has raw paths inside `top`. */
export async function editedPackageFiles(top: string, folder: string): Promise<string[]> {
  const { birthtimeMs, ctimeMs } = lstatSync(onDisk(top, folder));
  // Where the system keeps no time of birth, Node gives zero or the time of the last change.
  const madeAt = birthtimeMs === ctimeMs ? 0 : birthtimeMs;
  const [, ...later] = burstsOf(await listFiles(top, folder, []));
  // A file that is older than the folder has been linked or copied from the installer's own cache.
  return later
    .filter((burst) => !isInstall(burst))
    .flat()
    .filter(({ at }) => at >= madeAt)
    .map(({ path }) => path);
}
