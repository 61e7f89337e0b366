// Puts each shell's start-up files in an account's home, where that shell looks for them.
import { mkdir, readdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { exists } from '../../store/paths.ts';
import { dropLink, generate, link, replace, textOf } from './home-files.ts';
import {
  BOURNE_FILES,
  bourneFile,
  CSH_FILES,
  cshFile,
  ENV_FILE,
  fishFile,
  fishVariables,
  nushellFile,
  ZSH_FILES,
} from './start-up-files.ts';

interface Homes {
  /** The account's home. */
  home: string;
  /** The real home, its config folder, and the folder of its zsh files. */
  real: string;
  config: string;
  zsh: string;
  /** The variables that the real start-up files must not change in the account. */
  variables: string[];
}

/** Nushell reads its autoload folder last, in the order of the names. */
const NUSHELL_FILES = ['env.nu', 'config.nu', 'login.nu', 'autoload/~canopy.nu'];
const NUSHELL_VENDOR = '.local/share/nushell/vendor';
/** A path in the home, and the word before it if that loads a script or a module. */
const IN_HOME =
  /(\b(?:source|source-env|use) +[($"'`]*)?(?:~\/|\$nu\.home-(?:dir|path)(?:\)\/| *\| *path join +["']?))([^\s'"`;|)\]}]+)/g;

/** Makes a folder of links to the real one's entries, but for `own`. Returns whether it is canopy's to fill. */
async function mirror(real: string, folder: string, own: string[]): Promise<boolean> {
  await dropLink(real, folder);
  if ((await readlink(folder).catch(() => undefined)) || !(await exists(real))) return false;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const shared = (await readdir(real)).filter((name) => !own.includes(name));
  await Promise.all(shared.map((name) => link(join(real, name), join(folder, name))));
  return true;
}

async function seedFish({ home, real: realHome, config, variables }: Homes): Promise<void> {
  const [real, folder] = [join(config, 'fish'), join(home, '.config/fish')];
  if (!(await mirror(real, folder, ['config.fish', 'conf.d', 'fish_variables']))) return;
  await generate(join(folder, 'config.fish'), fishFile(real, realHome, variables));
  // Universal variables may hold keys, so they are copied. One that the account has already keeps its value.
  const universal = join(folder, 'fish_variables');
  const [theirs, ours] = await Promise.all([textOf(join(real, 'fish_variables')), textOf(universal)]);
  const nameIn = (line: string) => /(\w+):/.exec(line)?.[1];
  const known = new Set(ours.split('\n').map(nameIn));
  const added = fishVariables(theirs, variables)
    .split('\n')
    .filter((line) => !known.has(nameIn(line)));
  if (added.length > 0) await replace(universal, `${ours || '# VERSION: 3.0\n'}${added.join('\n')}\n`);
}

/**
 * To nushell, `~` is the home that it was started with, whatever HOME is set to later. So the account gets links to what
 * a script names there. Of the hidden files, which may be logins, it gets only scripts and folders of programs.
 */
async function linkNamedPaths(script: string, homes: Homes, linked: Set<string>): Promise<void> {
  for (const [, loads, path = ''] of script.matchAll(IN_HOME)) {
    const isShared = loads || !path.startsWith('.') || /(\/bin\/?|\.nu)$/.test(path);
    if (!isShared || linked.has(path) || path.split('/').includes('..')) continue;
    linked.add(path);
    const real = join(homes.real, path);
    await link(real, join(homes.home, path.replace(/\/+$/, '')));
    if (loads || path.endsWith('.nu'))
      await linkNamedPaths((await textOf(real)) || (await textOf(join(real, 'mod.nu'))), homes, linked);
  }
}

async function seedNushell(homes: Homes): Promise<void> {
  const { home, real: realHome, config, variables } = homes;
  const [real, folder] = [join(config, 'nushell'), join(home, '.config/nushell')];
  if (!(await mirror(real, folder, [...NUSHELL_FILES, 'autoload']))) return;
  // Prompts and the like install their scripts here. Nushell reads them before the autoload folder.
  await link(join(realHome, NUSHELL_VENDOR), join(home, NUSHELL_VENDOR));
  await mkdir(join(folder, 'autoload'), { recursive: true, mode: 0o700 });
  // Nushell refuses to read a file that names a missing one, so a file whose original has gone is written again too.
  const listed = await Promise.all([real, folder].map((each) => readdir(join(each, 'autoload')).catch(() => [])));
  const autoloaded = listed.flat().flatMap((name) => (name.endsWith('.nu') ? `autoload/${name}` : []));
  const linked = new Set<string>();
  for (const name of new Set([...NUSHELL_FILES, ...autoloaded])) {
    const text = await textOf(join(real, name));
    await generate(join(folder, name), nushellFile(text && join(real, name), realHome, variables));
    await linkNamedPaths(text, homes, linked);
  }
}

export async function seedShells(homes: Homes): Promise<void> {
  const { home, real, zsh, variables } = homes;
  // Bash and tcsh read only the first of several files that exists, so the account gets those that the user has.
  const wrap = async (file: string, text: string) => {
    await dropLink(join(real, file), join(home, file));
    if (await exists(join(real, file))) await generate(join(home, file), text);
  };
  await Promise.all([
    seedFish(homes),
    seedNushell(homes),
    ...ZSH_FILES.map((file) => generate(join(home, file), bourneFile(zsh, real, file, variables))),
    generate(join(home, ENV_FILE), bourneFile(real, real, ENV_FILE, variables)),
    ...BOURNE_FILES.map((file) => wrap(file, bourneFile(real, real, file, variables))),
    ...CSH_FILES.map((file) => wrap(file, cshFile(real, file, variables))),
  ]);
}
