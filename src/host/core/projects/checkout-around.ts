import { lstat, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '../../../panes/environment.ts';

const entry = (...path: string[]) => lstat(join(...path)).catch(() => undefined);

/** The nearest folder at or above `cwd` with a `.git` folder in it. Undefined wherever git might stop short of that. */
export async function checkoutAround(cwd: string, env: Environment): Promise<string | undefined> {
  if (env.GIT_CEILING_DIRECTORIES) return undefined;
  const [start, real] = await Promise.all([entry(cwd), realpath(cwd).catch(() => '')]);
  if (!start?.isDirectory() || real !== cwd) return undefined;
  for (let root = cwd; root !== dirname(root); root = dirname(root)) {
    const marker = await entry(root, '.git');
    // Git does not look beyond a mount point.
    if (marker) return marker.isDirectory() && marker.dev === start.dev ? root : undefined;
    // This folder may be a bare repository, or a submodule's git directory.
    if (await entry(root, 'HEAD')) return undefined;
  }
  return undefined;
}
