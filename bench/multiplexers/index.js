import { spawnSync } from 'node:child_process';
import { baseline, canopy } from './canopy.js';
import { tmux } from './tmux.js';
import { zellij } from './zellij.js';

export const MULTIPLEXERS = [canopy, tmux, zellij];

/** Those that run here, each with its command and version, and the names of the peers that do not. */
export function findMultiplexers(directory, options) {
  const found = [];
  const missing = [];
  const chosen = MULTIPLEXERS.filter(({ name }) => options.only?.includes(name) ?? true);
  for (const multiplexer of options.baseline ? [...chosen, baseline] : chosen) {
    const located = { command: multiplexer.name, ...multiplexer, ...multiplexer.locate?.(directory, options) };
    const { status, stdout, stderr, error } = spawnSync(located.command, [located.versionFlag], { encoding: 'utf8' });
    if (status === 0) found.push({ ...located, version: stdout.trim().split(' ').at(-1) });
    else if ([canopy, baseline].includes(multiplexer))
      throw new Error(`${located.command} does not run: ${error?.message ?? stderr}`);
    else missing.push(multiplexer.name);
  }
  return { found, missing };
}
