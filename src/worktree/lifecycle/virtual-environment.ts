// A Python virtual environment spells out its own path, and that of each project that is installed as editable.
import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { onDisk, parentsOf, toRaw } from '../git/raw-path.ts';

const HOLDS_PATHS =
  /(^|\/)bin\/[^/]+$|\/site-packages\/([^/]+\.(pth|egg-link)|_+editable[^/]*\.py|[^/]+\/direct_url\.json)$/;
const LARGEST_SCRIPT = 2 ** 20;
const PATH = /(?<=^|[\s"'=!:(]|file:\/\/)\/(?!\/)[^\n\r"':]*/gm;

/** Returns what follows `top` in a raw path, which may reach it through a symbolic link. */
async function below(top: string, path: string): Promise<string | undefined> {
  if (`${path}/`.startsWith(`${top}/`)) return path.slice(top.length);
  for (const folder of parentsOf(`${path.slice(1)}/.`)) {
    const real = await realpath(Buffer.from(`/${folder}`, 'latin1'), 'latin1').catch(() => undefined);
    if (real === undefined) break;
    if (real === top) return path.slice(folder.length);
  }
  return undefined;
}

/** The content that a file of a virtual environment needs in the checkout `to`, or undefined if a plain copy will do. */
export async function relocated(from: string, to: string, raw: string, size: number): Promise<Buffer | undefined> {
  if (size > LARGEST_SCRIPT || !HOLDS_PATHS.test(raw)) return undefined;
  if (!parentsOf(raw).some((folder) => existsSync(onDisk(from, `${folder}pyvenv.cfg`)))) return undefined;
  const text = await readFile(onDisk(from, raw), 'latin1');
  if (text.includes('\0')) return undefined;
  const moves = new Map<string, string>();
  for (const path of new Set(text.match(PATH))) {
    const rest = await below(toRaw(from), path);
    if (rest !== undefined) moves.set(path, toRaw(to) + rest);
  }
  if (moves.size === 0) return undefined;
  return Buffer.from(
    text.replace(PATH, (path) => moves.get(path) ?? path),
    'latin1',
  );
}
