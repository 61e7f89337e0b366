// Puts canopy where a user would have it.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Installs the checkout from `npm pack`, and returns the command. */
export function installCanopy(directory) {
  const prefix = join(directory, 'installed');
  mkdirSync(prefix);
  const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, stdio: 'pipe' });
  npm(fileURLToPath(new URL('..', import.meta.url)), 'pack', '--pack-destination', prefix);
  const [tarball] = readdirSync(prefix);
  npm(prefix, 'install', '--global', '--prefix', prefix, '--no-audit', '--no-fund', `./${tarball}`);
  return join(prefix, 'bin', 'canopy');
}

/**
 * A folder with a copy of Node for canopy alone. PSS divides shared pages among their users, so with one binary the
 * benchmark and every other Node on the machine would carry part of canopy's memory.
 */
export function privateNode(directory) {
  const folder = join(directory, 'node/bin');
  const node = join(folder, 'node');
  for (const each of [folder, join(folder, '../lib')]) mkdirSync(each, { recursive: true });
  copyFileSync(process.execPath, node);
  // Some builds keep most of Node in libraries beside it.
  const libraries = resolve(process.execPath, '../../lib');
  for (const library of process.report.getReport().sharedObjects)
    if (resolve(dirname(library)) === libraries) copyFileSync(library, join(folder, '../lib', basename(library)));
  const isPrivate = spawnSync(node, ['-e', '0']).status === 0;
  if (!isPrivate) {
    // This build finds its libraries somewhere else, relative to itself.
    rmSync(node);
    symlinkSync(process.execPath, node);
  }
  return { folder, isPrivate };
}
