import { Help } from 'commander';
import { defaultConfig, loadConfig } from '../../store/config.ts';
import { paths } from '../../store/paths.ts';
import type { Report } from '../output.ts';
import { checkConfig, checkHost, checkState } from './canopy.ts';
import { checkGitTokens, checkWrappers } from './shell.ts';
import {
  checkAgents,
  checkGit,
  checkLogout,
  checkNode,
  checkProcessTable,
  checkPty,
  checkSandbox,
  type Finding,
} from './system.ts';
import { checkTerminal } from './terminal.ts';

function linesOf({ check, status, detail, remedy, config = [] }: Finding): string[] {
  const line = `${status.padEnd(8)} ${check.padEnd(10)} `;
  const room = (process.stdout.columns || Infinity) - line.length;
  const rows = [detail, ...(remedy ? [remedy] : [])].flatMap((text) => new Help().boxWrap(text, room).split('\n'));
  return [...rows, ...config].map((text, index) => (index === 0 ? line : ' '.repeat(line.length)) + text);
}

export async function examine(): Promise<Report> {
  const { config, warnings } = await loadConfig(paths.config, defaultConfig);
  // The terminal is checked first and alone, since other work would hold up the reading of its answers.
  const terminal = await checkTerminal(config.colours);
  const groups = await Promise.all([
    checkNode(),
    checkPty(),
    checkGit(),
    checkAgents(config),
    checkWrappers(config),
    checkGitTokens(config),
    terminal,
    checkConfig(config, warnings),
    checkState(),
    checkHost(),
    checkProcessTable(),
    checkSandbox(config),
    checkLogout(),
  ]);
  const checks = groups.flat();
  const ok = checks.every(({ status }) => status !== 'problem');
  if (!ok) process.exitCode = 1;
  const verdict = ok ? 'canopy can run here.' : 'Mend what is marked "problem" before you use canopy.';
  return { json: { ok, checks }, lines: [...checks.flatMap(linesOf), '', verdict] };
}
