import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from '../support/repo.js';

export function configure({ repo }, settings) {
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  repo.write({ '.canopy.toml': lines.join('') });
}

export function configureAndTrust(canopy, settings) {
  configure(canopy, settings);
  return canopy.run(['trust', '--yes']);
}

export function worktreeOf({ repo }, name) {
  const files = checkout(`${repo.root}.worktrees/${name}`, repo.env);
  return { ...files, has: (file) => existsSync(join(files.path, file)) };
}

/** Starts the fake agent from the TUI's dialog. */
export async function newAgent(ui, name) {
  ui.prefix('a');
  await ui.shows('[fake]');
  ui.type(`\t\t${name}\r`);
}
