// Makes git, ssh, the shell and the user's toolchains work in an account's home. It runs before each start, so it
// follows changes to the real home, and it never replaces a file that the user has put there.
import { randomUUID } from 'node:crypto';
import { access, lstat, mkdir, readdir, readFile, rename, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../environment.ts';

const HEADER = '# Written by canopy before each start. Remove this line to keep changes of your own.\n';

const BOURNE_FILES = ['.profile', '.bash_profile', '.bash_login', '.bashrc'];
const ZSH_FILES = ['.zshenv', '.zprofile', '.zshrc', '.zlogin'];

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
const SHARED_CONFIG = ['git', 'fish', 'nushell', 'nvim', 'mise', 'direnv', 'starship.toml'];
const SHARED_LOCAL = ['.local/bin', '.local/share/mise', '.local/share/fnm'];

const shellQuote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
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
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, HEADER + text, { mode: 0o600 });
  await rename(draft, path);
}

/** Reads the real file with the real HOME, so that whatever it loads is found, then undoes what would leave the account. */
const startUpFile = (real: string, realHome: string, file: string, variables: string[]): string =>
  [
    `canopy_names=${shellQuote(['HOME', ...variables].join('\n'))}`,
    `for canopy_name in $(echo "$canopy_names"); do eval "canopy_was_$canopy_name=\\\${$canopy_name-}"; done`,
    `HOME=${shellQuote(realHome)}`,
    ...(ZSH_FILES.includes(file) ? [`ZDOTDIR=\${canopy_zdotdir:-${shellQuote(real)}}`] : []),
    ZSH_FILES.includes(file)
      ? `[ -r "$ZDOTDIR/${file}" ] && . "$ZDOTDIR/${file}"; canopy_zdotdir=$ZDOTDIR`
      : `. ${shellQuote(join(real, file))}`,
    'for canopy_name in $(echo "$canopy_names"); do',
    '  eval "canopy_value=\\$canopy_was_$canopy_name"',
    '  if [ -n "$canopy_value" ]; then export "$canopy_name=$canopy_value"; else unset "$canopy_name"; fi',
    '  unset "canopy_was_$canopy_name"',
    'done',
    'unset canopy_names canopy_name canopy_value\n',
  ].join('\n');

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
    generate(
      join(home, '.gitconfig'),
      gitConfig.join('\n').replace(/(?<=[\s=:"])~(?=\/)/g, () => real),
    ),
    ...ZSH_FILES.map((file) => generate(join(home, file), startUpFile(env.ZDOTDIR || real, real, file, variables))),
    // Bash reads only the first login file that exists.
    ...BOURNE_FILES.map(async (file) => {
      if (await exists(join(real, file))) await generate(join(home, file), startUpFile(real, real, file, variables));
    }),
  ]);
}
