// Makes git, ssh, the shell and the user's toolchains work in an account's home. It runs before each start, so it
// follows changes to the real home, and it never replaces a file that the user has put there.
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Agents } from '../../agents/agent.ts';
import type { Environment } from '../environment.ts';
import { moveHomeFile } from '../sandbox/places.ts';
import { generate, link, textOf } from './home-files.ts';
import { seedShells } from './seed-shells.ts';

/**
 * The entries of the real home that accounts share. It is an allow list, so that an unknown agent's login is never
 * shared.
 */
const SHARED = new RegExp(
  `^(bin|\\.(${[
    'ssh|gnupg|git.+|inputrc|terminfo|editorconfig|vim|vimrc|nanorc|emacs.*|tmux.conf',
    'bash_aliases|aliases|oh-my-zsh|p10k.zsh|dotfiles',
    'nvm|volta|bun|deno|cargo|rustup|pyenv|rbenv|asdf|sdkman|tool-versions|npmrc',
  ].join('|')}))$`,
);
const SHARED_CONFIG = ['git', 'nvim', 'mise', 'direnv', 'starship.toml'];
const SHARED_LOCAL = ['.local/bin', '.local/share/mise', '.local/share/fnm'];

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
    seedShells({ home, real, config, zsh: env.ZDOTDIR || real, variables }),
    generate(
      join(home, '.gitconfig'),
      gitConfig.join('\n').replace(/(?<=[\s=:"])~(?=\/)/g, () => real),
    ),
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
