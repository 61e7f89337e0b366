// ssh runs a command without reading the profile, where PATH, nvm and the agents' keys are usually set. Panes are to
// get what they would after `ssh box` and `canopy`, so the login shell is asked.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

type Environment = Record<string, string>;

const SHELL_PATIENCE_MS = 10_000;
const MAX_OUTPUT_LENGTH = 8 * 1024 * 1024;
/** The interactive login comes first. Its start-up files may hang or start tmux, and csh takes `-l` only alone. */
const WAYS = [['-l', '-i', '-c'], ['-l', '-c'], ['-c']];
/** These describe the shell that was asked, or the question. */
const OF_THE_PROBE = /^(_|SHLVL|PWD|OLDPWD|CANOPY_ASK(_NODE)?)$/;

function ask(shell: string, flags: string[]): Promise<Environment | undefined> {
  const mark = randomUUID();
  // Variables carry the words, since no way of quoting suits every shell.
  const child = spawn(shell, [...flags, 'exec "$CANOPY_ASK_NODE" -p "$CANOPY_ASK"'], {
    env: {
      ...process.env,
      CANOPY_ASK_NODE: process.execPath,
      CANOPY_ASK: `['', JSON.stringify(process.env), ''].join('${mark}' + 1)`,
    },
    cwd: homedir(),
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  let output = '';
  const timer = setTimeout(() => child.kill('SIGKILL'), SHELL_PATIENCE_MS);
  return new Promise<Environment | undefined>((resolve) => {
    child.stdout.setEncoding('utf8').on('data', (text) => {
      output = (output + text).slice(-MAX_OUTPUT_LENGTH);
      const [, json, after] = output.split(`${mark}1`);
      if (json && after !== undefined) resolve(Promise.resolve(json).then(JSON.parse));
    });
    // A daemon that a start-up file has begun may hold the pipe open, so its end is not waited for.
    child.on('error', () => resolve(undefined)).on('exit', () => setTimeout(() => resolve(undefined), 100));
  })
    .catch(() => undefined)
    .finally(() => {
      clearTimeout(timer);
      child.stdout.destroy();
    });
}

/** Resolves to the variables of a login shell. `node` and `canopy` are always on its PATH. */
export async function loginEnvironment(): Promise<Environment> {
  let found: Environment | undefined;
  for (const flags of WAYS) found ??= await ask(process.env.SHELL || '/bin/sh', flags);
  const variables = Object.entries(found ?? {}).filter(([name]) => !OF_THE_PROBE.test(name));
  const folders = (found?.PATH ?? process.env.PATH ?? '/usr/bin:/bin').split(delimiter);
  const PATH = [...new Set([...folders, dirname(process.execPath), join(homedir(), '.local/bin')])].join(delimiter);
  return { ...Object.fromEntries(variables), PATH };
}
