import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '../support/eventually.js';

/** Kills the host and its keeper, as a power cut would. */
export const killHost = (canopy) => canopy.killHostAndKeeper();

/** Every regular file in the state folder, but for the log. */
export const storedFiles = ({ stateDir }) =>
  readdirSync(stateDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('host.log'))
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name));

/** Reads a stored file while the host runs, which may have renamed a draft since it was listed. */
export function readStored(path) {
  try {
    return readFileSync(path, 'latin1');
  } catch (error) {
    if (error.code !== 'ENOENT' || !path.endsWith('.new')) throw error;
    return readFileSync(path.slice(0, -'.new'.length), 'latin1');
  }
}

export const storedFile = (canopy, name) => storedFiles(canopy).find((path) => path.includes(`/${name}`));

/** Waits until a stored file with `name` in its path holds `text`. */
export const saved = (canopy, name, text) =>
  eventually(
    () =>
      storedFiles(canopy).some(
        (path) => path.includes(`/${name}`) && !path.endsWith('.new') && readFileSync(path, 'utf8').includes(text),
      ),
    () => `${text} was never saved in ${name}`,
  );

/** Puts a stand-in for a built-in agent on the PATH. */
export const imitate = (canopy, agent) =>
  symlinkSync(fileURLToPath(new URL('imitation.js', import.meta.url)), join(canopy.bin, agent));

/** Waits until stand-ins have started this many times, and returns what each start logged. */
export const startsOf = ({ home }, count) =>
  eventually(() => {
    const starts = readFileSync(join(home, 'starts'), 'utf8').trim().split('\n').map(JSON.parse);
    return starts.length >= count && starts;
  });

/** Has a whole turn with an agent. */
export async function say(canopy, pane, text) {
  await canopy.reaches(pane, 'idle');
  await canopy.run(['type', pane, text, '--enter']);
  await canopy.captured(pane, `Finished: ${text}`);
  await canopy.reaches(pane, 'idle');
}
