import { execFile } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../store/errors.ts';
import type { Environment } from '../environment.ts';
import { findProgram } from '../find-program.ts';

const TRIAL_TIMEOUT_MS = 20_000;
const ENV = '/usr/bin/env';
const REMEDY = 'or start the pane without a sandbox (--no-sandbox).';

const ISOLATION = '--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc';

/** The paths of the bubblewrap programs that have been seen to work. */
const proven = new Set<string>();

/** Ctrl+C reaches bubblewrap too, which would die of it. So it ignores the signal, and the program inside does not. */
export const underBubblewrap = (bwrap: string, mounts: string[], command: string[]) => ({
  file: ENV,
  args: [
    ...['--ignore-signal=INT,QUIT', bwrap, ...ISOLATION.split(' '), ...mounts],
    ...['--', ENV, '--default-signal=INT,QUIT', '/bin/sh', '-c', 'exec "$@"', 'sh', ...command],
  ],
});

/** Returns the path of bubblewrap after a trial run. Throws if it is missing or does not work here. */
export async function workingBubblewrap(env: Environment): Promise<string> {
  if (process.platform !== 'linux') throw new UserError(`The sandbox needs Linux. Use that, ${REMEDY}`);
  // Only absolute folders are searched, since a checkout could bring a `bwrap` of its own.
  const folders = (env.PATH ?? '').split(delimiter).filter((each) => isAbsolute(each) && !/node_modules/.test(each));
  const bwrap = await findProgram('bwrap', { PATH: folders.join(delimiter) }, '/');
  if (!bwrap) {
    throw new UserError(
      `The sandbox needs bubblewrap, and "bwrap" is not on your PATH. Install that package, ${REMEDY}`,
    );
  }
  if (proven.has(bwrap)) return bwrap;
  const { file, args } = underBubblewrap(bwrap, [], ['true']);
  await promisify(execFile)(file, args, { timeout: TRIAL_TIMEOUT_MS }).catch((error) => {
    const reason = `${error.stderr || messageOf(error)}`.trim().split('\n')[0];
    throw new UserError(`bubblewrap does not work here (${reason}). Allow unprivileged user namespaces, ${REMEDY}`);
  });
  proven.add(bwrap);
  return bwrap;
}
