import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const BYTES_IN_A_BLOCK = 512;

function namesIn(folder) {
  try {
    return readdirSync(folder);
  } catch (error) {
    // Temporary folders come and go while they are counted.
    if (error.code === 'ENOENT') return [];
    throw error;
  }
}

/** The room that these files and folders take on the disk. A file with several names counts once. */
export function diskMegabytes(paths) {
  const blocks = new Map();
  const visit = (path) => {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found) blocks.set(`${found.dev} ${found.ino}`, found.blocks);
    if (found?.isDirectory()) for (const name of namesIn(path)) visit(join(path, name));
  };
  for (const path of paths) visit(path);
  return ([...blocks.values()].reduce((total, count) => total + count, 0) * BYTES_IN_A_BLOCK) / 2 ** 20;
}

/** The host keeps its temporary folders in /tmp, whatever TMPDIR says. */
export const temporaryFolders = () =>
  namesIn('/tmp').flatMap((name) => (/^canopy-(git|merge)-/.test(name) ? join('/tmp', name) : []));
