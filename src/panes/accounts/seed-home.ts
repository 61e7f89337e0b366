// Makes git, ssh, the shell and the user's toolchains work in an account's home. It runs before each start, so it
// follows changes to the real home, and it never replaces a file that the user has put there.
import { randomUUID } from 'node:crypto';
import { access, lstat, mkdir, readdir, readFile, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Agents } from '../../agents/agent.ts';
import type { Environment } from '../environment.ts';
import { moveHomeFile } from '../sandbox/places.ts';
import { BOURNE_FILES, bourneFile, fishFile, fishVariables, ZSH_FILES } from './start-up-files.ts';

const HEADER = '# Written by canopy before each start. Remove this line to keep changes of your own.\n';

/**
 * The entries of the real home that accounts share. It is an allow list, so that an unknown agent's login is never
 * shared.
 */
const SHARED = new RegExp(
  `^(bin|\\.(${[
    'ssh|gnupg|git.+|inputrc|terminfo|editorconfig|vim|vimrc|nanorc|emacs.*|tmux.conf',
    'bash_aliases|aliases|kshrc|t?cshrc|oh-my-zsh|p10k.zsh|dotfiles',
    'nvm|volta|bun|deno|cargo|rustup|pyenv|rbenv|asdf|sdkman|tool-versions|npmrc',
  ].join('|')}))$`,
);
const SHARED_CONFIG = ['git', 'nushell', 'nvim', 'mise', 'direnv', 'starship.toml'];
const SHARED_LOCAL = ['.local/bin', '.local/share/mise', '.local/share/fnm'];

const exists = (path: string) =>
  access(path).then(
    () => true,
    () => false,
  );
const textOf = (path: string) => readFile(path, 'utf8').catch(() => '');

async function link(target: string, path: string): Promise<void> {
  if (!(await exists(target))) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await symlink(target, path).catch((error) => {
    if (error.code !== 'EEXIST') throw error;
  });
}

async function generate(path: string, text: string): Promise<void> {
  const old = await textOf(path);
  const isUsers = !old.startsWith(HEADER) && (await lstat(path).catch(() => undefined));
  if (isUsers || old === HEADER + text) return;
  await replace(path, HEADER + text);
}

async function replace(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, text, { mode: 0o600 });
  await rename(draft, path);
}

async function seedFish(folder: string, real: string, realHome: string, variables: string[]): Promise<void> {
  const target = await readlink(folder).catch(() => undefined);
  // An account that was made by an earlier version has a link to the real folder. Any other link is the user's.
  if (target === real) await rm(folder, { force: true }).catch(() => {});
  if ((await readlink(folder).catch(() => undefined)) || !(await exists(real))) return;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const shared = (await readdir(real)).filter((name) => !/^(config\.fish|conf\.d|fish_variables)$/.test(name));
  await Promise.all(shared.map((name) => link(join(real, name), join(folder, name))));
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

/** `variables` are those that the real home's start-up files must not change in the account. */
export async function seedHome(home: string, env: Environment, variables: string[]): Promise<void> {
  const real = env.HOME || homedir();
  const config = env.XDG_CONFIG_HOME || join(real, '.config');
  const shared = (await readdir(real).catch(() => [])).filter((name) => SHARED.test(name) && name !== '.gitconfig');
  // Git's config is copied rather than included, since git would take `~` in it to mean the account's home.
  const gitConfig = await Promise.all([join(config, 'git/config'), join(real, '.gitconfig')].map(textOf));
  await Promise.all([
    ...[...shared, ...SHARED_LOCAL].map((name) => link(join(real, name), join(home, name))),
    ...SHARED_CONFIG.map((name) => link(join(config, name), join(home, '.config', name))),
    seedFish(join(home, '.config/fish'), join(config, 'fish'), real, variables),
    generate(
      join(home, '.gitconfig'),
      gitConfig.join('\n').replace(/(?<=[\s=:"])~(?=\/)/g, () => real),
    ),
    ...ZSH_FILES.map((file) => generate(join(home, file), bourneFile(env.ZDOTDIR || real, real, file, variables))),
    // Bash reads only the first login file that exists.
    ...BOURNE_FILES.map(async (file) => {
      if (await exists(join(real, file))) await generate(join(home, file), bourneFile(real, real, file, variables));
    }),
  ]);
}

/**
 * macOS looks for the login keychain under HOME, so an account needs a link to it. Returns the variables with which
 * agents then keep this account's login apart from the user's own.
 */
export async function shareKeychain(home: string, env: Environment, agents: Agents): Promise<Environment> {
  for (const name of ['Library/Keychains', 'Library/Preferences/com.apple.security.plist'])
    await link(join(env.HOME || homedir(), name), join(home, name));
  const variables: Environment = {};
  for (const agent of agents.values()) {
    for (const [name, value] of Object.entries(agent.keychainVariables)) {
      variables[name] = value.replace(/^~(?=\/)/, () => home);
      if (name === agent.homeFile?.variable) await moveHomeFile(agent, home, {});
    }
  }
  return variables;
}
