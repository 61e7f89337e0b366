// Finds what the programs on a PATH need in order to run, without showing what else is kept beside them.

import { readdir, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { exists } from '../../store/paths.ts';
import { isWithin } from '../../store/within.ts';
import { readPart } from '../processes/process-facts.ts';
import { SYSTEM } from './bubblewrap.ts';

/** What a toolchain keeps beside its `bin`. Many tools keep a login there too, so the rest stays hidden. */
const BESIDE_BIN = `lib lib64 libexec include share ssl conda-meta pyvenv.cfg node_modules pkg conf release go.env
  VERSION`.split(/\s+/);

/** Version managers and the like, whose shims reach all over their folder. */
const MANAGER =
  /^.*?\/(\.(nvm|fnm|volta|nodenv|asdf|pyenv|rbenv|goenv|jenv|rvm|sdkman|ghcup|opam|dotnet|proto|linuxbrew)|\.config\/nvm|share\/(mise|fnm|pnpm|nvm)|\.bun\/install\/global)(?=\/|$)/;

/** By the end of a folder's name, what its programs also read in the home. */
const COMPANIONS: [RegExp, string[]][] = [
  [/\/\.cargo\/bin$/, ['.rustup']],
  [/\/(\.asdf|mise)(\/|$)/, ['.tool-versions', '.config/mise/config.toml']],
];

/**
 * Returns the files and folders to show for these PATH folders and programs. Nothing in `untrusted` is looked at: a
 * link that a sandbox has left there must not choose what the next one sees.
 */
export async function toolchainPlaces(
  search: { folders: string[]; programs: string[] },
  home: string,
  untrusted: string[],
) {
  const places = new Set<string>();
  const seen = new Set<string>();
  const isNew = (path: string) =>
    isAbsolute(path) && !seen.has(path) && seen.add(path) && !untrusted.some((folder) => isWithin(path, folder));
  const isSystem = (path: string) => SYSTEM.some((folder) => isWithin(path, folder));

  async function addFolder(folder: string): Promise<void> {
    if (!isNew(folder) || isWithin(home, folder) || isSystem(folder)) return;
    const real = await realpath(folder).catch(() => undefined);
    if (!real || untrusted.some((each) => isWithin(real, each))) return;
    places.add(MANAGER.exec(folder)?.[0] ?? /^.*?\/node_modules(?=\/)/.exec(folder)?.[0] ?? folder);
    for (const [pattern, names] of COMPANIONS)
      if (pattern.test(folder)) for (const name of names) places.add(join(home, name));
    if (/^s?bin$/.test(basename(folder))) await addPrefix(dirname(folder));
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const links = entries.filter((entry) => entry.isSymbolicLink());
    await Promise.all([addFolder(real), ...links.map(({ name }) => followLink(join(real, name)))]);
  }

  async function addPrefix(prefix: string): Promise<void> {
    if (isWithin(home, prefix)) return;
    // Every program keeps its data in ~/.local/share.
    if (basename(prefix) === '.local') return void places.add(join(prefix, 'lib'));
    const [isPackage, isCheckout] = await Promise.all(
      ['package.json', '.git'].map((name) => exists(join(prefix, name))),
    );
    for (const name of isPackage && !isCheckout ? ['.'] : BESIDE_BIN) places.add(join(prefix, name));
  }

  async function followLink(path: string): Promise<void> {
    const target = await readlink(path).catch(() => undefined);
    if (target) await addProgram(resolve(dirname(path), target));
  }

  async function addProgram(file: string): Promise<void> {
    // A link on the PATH may also lead to a folder, which is no program.
    if (!(await stat(file).catch(() => undefined))?.isFile() || !isNew(file)) return;
    if (!isSystem(file)) {
      const isInstalled =
        /\/(s?bin$|node_modules\/|\.local\/(share|lib|opt)\/[^/]+\/)/.test(dirname(file)) || MANAGER.test(file);
      if (isInstalled) await addFolder(dirname(file));
      else places.add(file);
    }
    await followLink(file);
  }

  await Promise.all(search.folders.map((folder) => isAbsolute(folder) && addFolder(resolve(folder))));
  for (const program of search.programs) {
    if (untrusted.some((folder) => isWithin(program, folder))) continue;
    await addProgram(program);
    const interpreter = /^#! ?(\/\S+)/.exec(await readPart(program, 256))?.[1];
    if (interpreter) await addProgram(interpreter);
  }
  return [...places];
}
