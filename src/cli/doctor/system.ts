// Checks that the machine has what canopy needs.
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { agentCatalogue } from '../../agents/catalogue.ts';
import { requireUsablePty } from '../../client/musl.ts';
import { GIT_FOR_MERGING, isOlder, OLDEST_GIT, OLDEST_NODE } from '../../client/requirements.ts';
import type { Environment } from '../../panes/environment.ts';
import { findProgram } from '../../panes/find-program.ts';
import { logoutWarning } from '../../panes/logind.ts';
import { workingBubblewrap } from '../../panes/sandbox/bubblewrap.ts';
import type { Config } from '../../store/config-schema.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { expandHome } from '../../store/paths.ts';

export interface Finding {
  check: string;
  /** Only a `problem` keeps canopy from working. A `note` is about something optional. */
  status: 'ok' | 'note' | 'warning' | 'problem';
  detail: string;
  remedy?: string;
  /** Lines for the config file. They are never wrapped, so that they can be copied. */
  config?: string[];
}

const env = process.env as Environment;

export function checkNode(): Finding {
  const found = { check: 'node', detail: `${process.versions.node} at ${process.execPath}` };
  if (!isOlder(process.versions.node, OLDEST_NODE)) return { ...found, status: 'ok' };
  return { ...found, status: 'problem', remedy: `Install Node ${OLDEST_NODE} or later.` };
}

export async function checkPty(): Promise<Finding> {
  const check = 'pty';
  try {
    requireUsablePty();
    const { spawn } = await import('node-pty');
    await new Promise((resolve) => spawn('/bin/sh', ['-c', ':'], { cwd: '/', env: {} }).onExit(resolve));
    return { check, status: 'ok', detail: 'a program ran in a new terminal' };
  } catch (error) {
    if (error instanceof UserError) return { check, status: 'problem', detail: error.message };
    const remedy = 'Install canopy again with this Node, and check that /dev/pts is mounted.';
    return { check, status: 'problem', detail: messageOf(error).split('\n')[0] ?? '', remedy };
  }
}

export async function checkGit(): Promise<Finding> {
  const check = 'git';
  const ran = await execa('git', ['--version'], { timeout: 10_000, cwd: '/', reject: false });
  const [text = ''] = (ran.failed ? ran.stderr || ran.shortMessage || '' : ran.stdout).trim().split('\n');
  const version = ran.failed ? undefined : /\d+\.\d+[.\d]*\d/.exec(text)?.[0];
  const remedy = `Install git ${GIT_FOR_MERGING} or later.`;
  if (!version) return { check, status: 'problem', detail: ran.code === 'ENOENT' ? 'not on your PATH' : text, remedy };
  if (isOlder(version, OLDEST_GIT)) return { check, status: 'problem', detail: `${version} is too old`, remedy };
  if (isOlder(version, GIT_FOR_MERGING))
    return { check, status: 'warning', detail: `${version} cannot forecast conflicts or merge`, remedy };
  return { check, status: 'ok', detail: version };
}

/** No agent is run, because some update themselves, or sign in, even when asked for their version. */
export async function checkAgents(config: Config): Promise<Finding[]> {
  const check = 'agents';
  const found: Finding[] = [];
  const missing: string[] = [];
  for (const { name, command } of agentCatalogue(config.agents).values()) {
    const path = await findProgram(expandHome(command[0] ?? ''), env, '/');
    if (path) found.push({ check, status: 'ok', detail: `${name} at ${path}` });
    else missing.push(name);
  }
  if (missing.length === 0) return found;
  const detail = `not on your PATH: ${missing.join(', ')}`;
  if (found.length > 0) return [...found, { check, status: 'note', detail }];
  return [{ check, status: 'warning', detail, remedy: 'Install one, or name yours under [agents] in the config.' }];
}

export async function checkProcessTable(): Promise<Finding> {
  const check = 'processes';
  if (process.platform === 'linux') {
    if (existsSync('/proc/self/stat')) return { check, status: 'ok', detail: 'read from /proc' };
    return { check, status: 'problem', detail: '/proc is not mounted', remedy: 'Mount it.' };
  }
  const has = (name: string) => findProgram(name, { PATH: `${env.PATH}:/usr/sbin` }, '/');
  if (!(await has('ps')))
    return { check, status: 'problem', detail: 'ps is not on your PATH', remedy: 'Add /bin to it.' };
  if (await has('lsof')) return { check, status: 'ok', detail: 'read with ps and lsof' };
  return { check, status: 'warning', detail: 'without lsof, no ports are shown', remedy: 'Install lsof.' };
}

export const checkSandbox = (config: Config): Promise<Finding> =>
  workingBubblewrap(env, config.sandbox_nesting).then(
    (path) => ({ check: 'sandbox', status: 'ok', detail: `bubblewrap works, at ${path}` }),
    (error) => ({ check: 'sandbox', status: 'note', detail: messageOf(error) }),
  );

export async function checkLogout(): Promise<Finding> {
  const warning = await logoutWarning();
  return { check: 'logout', status: warning ? 'warning' : 'ok', detail: warning ?? 'logind will not end your panes' };
}
